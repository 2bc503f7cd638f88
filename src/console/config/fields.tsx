// Fields that many kinds of configuration share.
import { closest, distance } from 'fastest-levenshtein';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { JsonValue } from '../../json/index.js';
import { booth, messageOf } from '../api.js';
import { isSame } from '../changes.js';
import { type ControlProps, type Field, type FieldOptions, kindOfField } from '../forms/field.js';
import { map } from '../forms/nested.js';
import { labelled, missing, NumberControl, text, useNames, useTyped } from '../forms/simple.js';
import { useLoad, useSettled } from '../loading.js';
import { Input } from '../ui/fields.js';
import { plainly, spelledOut, Text } from '../ui/text.js';
import { duration, exactDuration, listed, TIME_UNITS } from '../wording.js';

/** A choice offers this many. Any other name can be written in the YAML view. */
export const OFFERED = { limit: 500 };

export async function namesIn(list: PromiseLike<{ data: { name: string }[] }>): Promise<string[]> {
  return [...new Set((await list).data.map(({ name }) => name))];
}

function wordsIn(value: JsonValue | undefined): string[] {
  return typeof value === 'string' || Array.isArray(value) ? [value].flat().map(plainly) : [];
}

function split(written: string): string[] | undefined {
  const items = written.split(/[,;\t]/).map((item) => item.trim());
  return items.some(Boolean) ? items.filter(Boolean) : undefined;
}

/** A short list on one line, with a menu of what may be added. */
function Words({
  offered,
  note,
  ...props
}: ControlProps & { offered?: string[]; note?: ComponentChildren }): VNode {
  const { field, value, onChange } = props;
  const typed = useTyped(props, (words) => wordsIn(words).join(', '), split);
  const unused = offered?.filter((name) => !wordsIn(value).includes(name)) ?? [];
  function add({ currentTarget: menu }: { currentTarget: HTMLSelectElement }): void {
    onChange([...wordsIn(value), menu.value]);
    menu.value = '';
  }
  const menu = unused.length > 0 && (
    <select class="unit menu" aria-label={`Add to ${field.label}`} onChange={add}>
      <option value="">Add…</option>
      {unused.map((name) => (
        <option key={name} value={name}>
          {spelledOut(name)}
        </option>
      ))}
    </select>
  );
  const hint = (
    <>
      {note} {field.hint ?? 'Separated by commas.'}
    </>
  );
  return (
    <Input
      {...labelled(props)}
      {...typed}
      hint={hint}
      fault={missing(props)}
      placeholder={field.placeholder}
      beside={menu}
    />
  );
}

function Caution({ children }: { children: string }): VNode {
  return (
    <span class="caution" role="status">
      <Text>{children}</Text>
    </span>
  );
}

export const words = kindOfField((props): VNode => <Words {...props} />);

/** Words that should be among the field's `names`. Any other gets a warning, with the nearest name. */
export function knownWords(
  warn: (word: string) => string,
  isKnown = (word: string, names: string[]) => names.includes(word),
) {
  return kindOfField((props): VNode => {
    const names = useNames(props.field);
    const unknown = wordsIn(useSettled(props.value)).filter((word) => names && !isKnown(word, names));
    const cautions = unknown.map((word) => {
      const nearest = names?.length ? closest(word, names) : undefined;
      const isNear = nearest && distance(word, nearest) <= Math.max(2, word.length / 3);
      return <Caution key={word}>{warn(word) + (isNear ? ` Did you mean ${nearest}?` : '')}</Caution>;
    });
    return <Words {...props} offered={names} note={cautions} />;
  });
}

/** A policy has a field like this in each rule, and they all ask at once. */
function shared<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let reading: Promise<Value> | undefined;
  return () => {
    reading ??= read().finally(() => {
      reading = undefined;
    });
    return reading;
  };
}

const readGroups = shared(async () => [
  ...new Set((await booth.keys.list(OFFERED)).data.flatMap(({ groups }) => groups)),
]);
const groupWords = knownWords(
  (word) => `No key is in the group ${word}, so only a company sign-in can give it.`,
);

export function groups(label: string, options?: FieldOptions): Field {
  return groupWords(label, { names: readGroups, ...options });
}

const readTerms = shared(async () => {
  const [{ data: tools }, toolsets] = await Promise.all([
    booth.tools.list(OFFERED),
    namesIn(booth.toolsets.list(OFFERED)),
  ]);
  return [
    ...tools.map(({ name }) => `tool:${name}`),
    ...new Set(tools.map(({ category }) => `category:${category}`)),
    ...toolsets.map((name) => `toolset:${name}`),
  ];
});
const NAMED_TOOLS = 5;

async function chosenBy(selector: JsonValue | undefined): Promise<ComponentChildren> {
  if (selector === undefined || selector === true) return undefined;
  const select = wordsIn(selector).join(',');
  try {
    const { data } = select ? await booth.tools.list({ select, limit: NAMED_TOOLS + 1 }) : { data: [] };
    if (data.length === 0) return <Caution>This chooses no tool.</Caution>;
    const names = data.map(({ name }, index) => (index < NAMED_TOOLS ? name : 'more'));
    return `Chooses ${listed(names)}.`;
  } catch (error) {
    return <Caution>{messageOf(error).replace(/^Select[^:]*: /, '')}</Caution>;
  }
}

/** Chooses tools, and says which. */
export const selector = kindOfField(
  (props): VNode => {
    const settled = useSettled(props.value);
    const note = useLoad(() => chosenBy(settled), plainly(settled)).value;
    const placeholder = props.value === undefined ? props.field.placeholder : 'No tool';
    return (
      <Words
        {...props}
        value={props.value === true ? ['all'] : props.value}
        onChange={(terms) => props.onChange(isSame(terms, ['all']) || terms)}
        field={{ ...props.field, placeholder }}
        offered={useNames(props.field)}
        note={note}
      />
    );
  },
  {
    names: readTerms,
    placeholder: 'All tools',
    hint: 'Names, terms such as category:billing, or all. Put ! before one to leave it out.',
  },
);

const UNIT_NAMES = { d: 'days', h: 'hours', min: 'minutes', s: 'seconds' };

/** A length of time. It is stored in seconds. */
export const seconds = kindOfField(
  (props): VNode => {
    const { field, value, onChange } = props;
    const [size, setSize] = useState<number>(
      () => TIME_UNITS.find(([, length]) => Number(value ?? field.blank ?? 3600) % length === 0)?.[1] ?? 1,
    );
    // Twelve digits drop the noise that dividing leaves, as in 1.1 hours.
    const scaled = (amount: JsonValue | undefined, factor: number): number | undefined =>
      amount === undefined ? undefined : Number((Number(amount) * factor).toPrecision(12));
    const amount = scaled(value, 1 / size);
    function changeUnit({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
      setSize(Number(currentTarget.value));
      onChange(scaled(amount, Number(currentTarget.value)));
    }
    const unit = (
      <select class="unit" aria-label={`Unit of ${field.label}`} value={size} onChange={changeUnit}>
        {TIME_UNITS.map(([name, length]) => (
          <option key={name} value={length}>
            {UNIT_NAMES[name]}
          </option>
        ))}
      </select>
    );
    return (
      <NumberControl
        {...props}
        value={amount}
        onChange={(typed) => onChange(scaled(typed, size))}
        actions={unit}
      />
    );
  },
  { show: (value) => <span>{duration(Number(value) * 1000)}</span>, withUnit: exactDuration },
);

/** Names with a text each, such as headers. */
export function pairs(label: string, nameLabel: string, options?: FieldOptions): Field {
  return map(label, nameLabel, text('Value'), options);
}
