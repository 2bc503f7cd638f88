import { createTwoFilesPatch } from 'diff';
import type { VNode } from 'preact';
import type { Change as Difference } from '../../contract/rollbacks.js';
import { asWritten, type Change, changesOf, DIFF_MS, type Units } from '../changes.js';
import { exactDuration, placeInWords } from '../wording.js';
import { Code, Text } from './text.js';
import { Value } from './values.js';

const MOST_LINES = 2000;
const CLASSES: Record<string, string> = { '+': 'good', '-': 'bad' };

export function Patch({ text }: { text: string }): VNode {
  const lines = text.replace(/\n$/, '').split('\n');
  if (lines.length > MOST_LINES) return <Code>{text}</Code>;
  return (
    <pre class="diff">
      {lines.map((line, index) => (
        <div key={index} class={CLASSES[line.charAt(0)]}>
          <Text>{line || ' '}</Text>
        </div>
      ))}
    </pre>
  );
}

function linesChanged({ from, to }: Change): string | undefined {
  if (typeof from !== 'string' || typeof to !== 'string' || !`${from}${to}`.includes('\n')) return undefined;
  return createTwoFilesPatch('', '', `${from}\n`, `${to}\n`, '', '', { context: 3, timeout: DIFF_MS })
    ?.replace(/^.*?\n@@[^\n]*\n/s, '')
    .replace(/^@@.*$/gm, ' …');
}

export function ChangeList({ changes }: { changes: Change[] }): VNode {
  if (changes.length === 0) return <p class="muted">Nothing is changed.</p>;
  return (
    <ul class="changes">
      {changes.map((change, index) => {
        const { place, from, to } = change;
        const patch = linesChanged(change);
        return (
          <li key={index}>
            <span class="muted">
              <Text>{place.join(' › ')}</Text>
            </span>{' '}
            {patch ? (
              <Patch text={patch} />
            ) : (
              <>
                {from === undefined ? 'added ' : to === undefined && 'removed '}
                {from !== undefined && (
                  <del>
                    <Value of={from} />
                  </del>
                )}
                {from !== undefined && to !== undefined && ' → '}
                {to !== undefined && (
                  <ins>
                    <Value of={to} />
                  </ins>
                )}
              </>
            )}
          </li>
        );
      })}
    </ul>
  );
}

/** Named here, so that the inbox need not load the tool's form. */
const TOOL_DURATIONS = ['/timeout', '/result_timeout', '/cache_ttl'];

/** A tool's differences as the API gives them, with a pointer for each and null for a missing side. */
export function ServerChanges({ changes }: { changes: Difference[] }): VNode {
  const placed = changes.map(({ pointer, from, to }) => {
    const field = TOOL_DURATIONS.includes(pointer) ? { withUnit: exactDuration } : undefined;
    return {
      place: [placeInWords(pointer)],
      from: asWritten(from ?? undefined, field),
      to: asWritten(to ?? undefined, field),
    };
  });
  return <ChangeList changes={placed} />;
}

/** With the `fields` of their form, numbers get the units that they have there. */
export function Changes({
  from,
  to,
  fields,
}: {
  from: unknown;
  to: unknown;
  fields?: Units['fields'];
}): VNode {
  return <ChangeList changes={changesOf(asWritten(from, { fields }), asWritten(to, { fields }))} />;
}
