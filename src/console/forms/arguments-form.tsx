import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type JsonObject, pointerTo, stringifyJson } from '../../json/index.js';
import { faultsAt } from '../api.js';
import { Input, Select, TextArea } from '../ui/fields.js';
import { plainly } from '../ui/text.js';
import { fieldsOf, textOf, withEdits } from './argument-fields.js';
import type { ToolInputs } from './tool-inputs.js';

export interface ArgumentsForm {
  value: JsonObject;
  isReadable: boolean;
  hasFields: boolean;
  /** The fields, with the API's complaints at those that they concern. */
  render(error: unknown): VNode[];
}

export function useArgumentsForm(inputs: ToolInputs | undefined, start: JsonObject): ArgumentsForm {
  const [texts, setTexts] = useState(new Map<string, string>());
  const fields = inputs ? fieldsOf(inputs.schema, start, inputs.fixed) : [];
  const { value, faults } = withEdits(fields, start, texts);

  const render = (error: unknown): VNode[] =>
    fields.map((field) => {
      const { name, kind, hint, choices } = field;
      const original = textOf(field, start);
      const props = {
        label: name,
        hint,
        value: texts.get(name) ?? original,
        faults: faults.get(name) ?? faultsAt(error, pointerTo('/arguments', name)),
        onChange: (text: string) => setTexts(new Map(texts).set(name, text)),
      };
      if (kind === 'choice') {
        const options = choices.map((choice) => [stringifyJson(choice), plainly(choice)] as const);
        return <Select key={name} {...props} options={[['', 'Not set'], ...options]} />;
      }
      const isLong = kind === 'json' || original.length > 60 || /[\r\n]/.test(original);
      return isLong ? (
        <TextArea key={name} {...props} code={kind === 'json'} />
      ) : (
        <Input key={name} {...props} />
      );
    });

  return { value, isReadable: faults.size === 0, hasFields: fields.length > 0, render };
}
