// Builds a JSON Schema from the keywords that most tools need. Any other keyword is kept as it is.

import type { VNode } from 'preact';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import { type ControlProps, type Fields, FieldView, kindOfField } from '../forms/field.js';
import { group, map } from '../forms/nested.js';
import { choice, number, several, text } from '../forms/simple.js';
import { Json, plainly, Text } from '../ui/text.js';
import { listed, shortened } from '../wording.js';
import { words } from './fields.js';

const KINDS = [
  ['string', 'Text'],
  ['number', 'Number'],
  ['integer', 'Whole number'],
  ['boolean', 'Yes or no'],
  ['array', 'List'],
  ['object', 'Group of fields'],
] as const;

const isNumeric = ({ type }: JsonObject): boolean => type === 'number' || type === 'integer';

/** A list of texts to choose from often stands without a type. */
const isText = ({ type, enum: only }: JsonObject): boolean =>
  type === 'string' || (!type && Array.isArray(only) && only.every((one) => typeof one === 'string'));

function namesIn(schema: JsonValue | undefined): string[] {
  return isJsonObject(schema) && isJsonObject(schema.properties) ? Object.keys(schema.properties) : [];
}

function memberFields(schema: JsonValue | undefined, when?: (siblings: JsonObject) => boolean): Fields {
  const names = namesIn(schema);
  return {
    properties: map('', 'Field', part('What it holds'), { when }),
    required: several('Must be given', {
      options: names.map((name) => [name, name]),
      when: (siblings) => namesIn(siblings).length > 0 && (when?.(siblings) ?? true),
    }),
  };
}

/** A field that is removed or renamed must not stay required, or no call could fit. */
function withoutLostNames(
  before: JsonValue | undefined,
  after: JsonValue | undefined,
): JsonValue | undefined {
  if (!isJsonObject(after) || !Array.isArray(after.required)) return after;
  const lost: JsonValue[] = namesIn(before).filter((name) => !namesIn(after).includes(name));
  return { ...after, required: after.required.filter((name) => !lost.includes(name)) };
}

function PartControl(props: ControlProps): VNode {
  const { field, value, onChange } = props;
  const fields = {
    type: choice('Kind', KINDS, {
      placeholder: isJsonObject(value) && value.enum ? 'One of a list' : 'Anything',
    }),
    description: text('Described to the model as'),
    items: part('Each item', { when: ({ type }) => type === 'array' }),
    ...memberFields(value, ({ type }) => type === 'object'),
    enum: words('Only these', { when: isText, rare: true }),
    minimum: number('At least', { when: isNumeric, rare: true }),
    maximum: number('At most', { when: isNumeric, rare: true }),
  };
  const shape = group(field.label, fields, { keepsEmpty: true });
  return <FieldView {...props} field={shape} onChange={(next) => onChange(withoutLostNames(value, next))} />;
}

const part = kindOfField(PartControl, { blank: { type: 'string' } });

/** The schema of an object, such as a tool's arguments. */
export const objectSchema = kindOfField(
  (props): VNode => {
    const { field, value, onChange } = props;
    function change(next: JsonValue | undefined): void {
      onChange(
        isJsonObject(next) ? withoutLostNames(value, value ? next : { type: 'object', ...next }) : undefined,
      );
    }
    return (
      <FieldView
        {...props}
        field={group(field.label, memberFields(value), { hint: field.hint })}
        onChange={change}
      />
    );
  },
  { show: (schema) => <Members schema={schema} /> },
);

/** Each field on a line, and the whole schema a tap away. */
function Members({ schema }: { schema: JsonValue }): VNode {
  const { properties, required } = isJsonObject(schema) ? schema : ({} as JsonObject);
  return (
    <>
      {Object.entries(isJsonObject(properties) ? properties : {}).map(([name, member]) => {
        const { type, description, enum: only } = isJsonObject(member) ? member : ({} as JsonObject);
        const notes = [
          KINDS.find(([kind]) => kind === type)?.[1],
          Array.isArray(only) && shortened(listed(only.map(plainly), 'or'), 120),
          Array.isArray(required) && required.includes(name) && 'required',
          typeof description === 'string' && shortened(description, 240),
        ];
        return (
          <p key={name}>
            <code>
              <Text>{name}</Text>
            </code>{' '}
            <span class="muted">
              <Text>{notes.filter(Boolean).join(' · ')}</Text>
            </span>
          </p>
        );
      })}
      <details>
        <summary>As JSON Schema</summary>
        <Json value={schema} />
      </details>
    </>
  );
}
