// JSON as a person reads it: labelled fields, and lists.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isJsonObject } from '../../json/index.js';
import { inWords } from '../wording.js';
import { Button } from './fields.js';
import { Json, LongText, plainly, Text } from './text.js';

/** Laying out every part of a large value would freeze the page. What is left out is said, in red. */
const PARTS_AT_FIRST = 30;
const DEEPEST = 5;

function wordFor(value: unknown): string | undefined {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (value === null) return 'No value';
  const isEmpty =
    value === '' || ((Array.isArray(value) || isJsonObject(value)) && Object.keys(value).length === 0);
  return isEmpty ? 'Empty' : undefined;
}

export function Value({ of, depth = 0 }: { of: unknown; depth?: number }): VNode {
  const [shown, setShown] = useState(PARTS_AT_FIRST);
  const word = wordFor(of);
  if (word) return <i>{word}</i>;
  if (!Array.isArray(of) && !isJsonObject(of)) return <LongText>{plainly(of)}</LongText>;
  if (depth >= DEEPEST) return <Json value={of} />;
  const parts = Object.entries(of);
  const first = parts.slice(0, shown);
  return (
    <>
      {Array.isArray(of) ? (
        <ol class="items">
          {first.map(([index, item]) => (
            <li key={index}>
              <Value of={item} depth={depth + 1} />
            </li>
          ))}
        </ol>
      ) : (
        <dl class="values">
          {first.map(([name, member]) => (
            <div key={name}>
              <dt>
                <Text>{inWords(name.slice(0, 200))}</Text>
              </dt>
              <dd>
                <Value of={member} depth={depth + 1} />
              </dd>
            </div>
          ))}
        </dl>
      )}
      {parts.length > shown && (
        <Button tone="danger" onClick={() => setShown(shown * 10)}>
          {(parts.length - shown).toLocaleString()} more are not shown. Show more
        </Button>
      )}
    </>
  );
}

function brief(value: unknown): string {
  if (!Array.isArray(value) && !isJsonObject(value)) return wordFor(value) ?? plainly(value).slice(0, 200);
  const parts = Object.values(value);
  return [...parts.slice(0, 3).map(brief), ...(parts.length > 3 ? ['…'] : [])].join(', ') || 'Empty';
}

/** Arguments on one line, for a row of a list. */
export function inBrief(values: Record<string, unknown>): string {
  return Object.entries(values)
    .slice(0, 12)
    .map(([name, value]) => `${inWords(name)}: ${brief(value)}`)
    .join(' · ')
    .slice(0, 200);
}
