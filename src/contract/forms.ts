// What a call that awaits a person shows. It is data only: every string in it is plain text, never markup.
import { type Static, Type } from '@sinclair/typebox';
import { choice, closed } from './shapes.js';

const caption = { minLength: 1, maxLength: 200 };
const key = { pattern: '^[A-Za-z][A-Za-z0-9_-]{0,63}$' };

export const FormOptions = Type.Array(Type.String({ minLength: 1, maxLength: 500 }), {
  minItems: 1,
  maxItems: 50,
  uniqueItems: true,
  description: 'The choices.',
});

export const FormField = closed({
  name: Type.String({ ...key, description: 'The key of its value in the answer.' }),
  label: Type.Optional(Type.String(caption)),
  type: choice(['text', 'textarea', 'number', 'integer', 'boolean', 'date', 'select', 'multiselect']),
  options: Type.Optional(FormOptions),
  required: Type.Optional(Type.Boolean()),
});
export type FormField = Static<typeof FormField>;

export const FormAction = closed({
  id: Type.String(key),
  label: Type.String(caption),
  cancels: Type.Optional(
    Type.Boolean({
      description: 'It needs no field filled in, and gives no values. By default, true for the id "cancel".',
    }),
  ),
});

export const Form = closed({
  title: Type.Optional(Type.String(caption)),
  text: Type.Optional(
    Type.String({ maxLength: 10_000, description: 'Plain text. Markup is shown as written.' }),
  ),
  facts: Type.Optional(
    Type.Array(closed({ label: Type.String(caption), value: Type.String({ maxLength: 2000 }) }), {
      maxItems: 50,
      description: 'Labelled values to show.',
    }),
  ),
  fields: Type.Optional(Type.Array(FormField, { maxItems: 30, description: 'What the person fills in.' })),
  actions: Type.Optional(
    Type.Array(FormAction, {
      minItems: 1,
      maxItems: 8,
      description: 'The buttons. By default there is one, "submit".',
    }),
  ),
});
export type Form = Static<typeof Form>;

/** The `progress` of a call that awaits a person. Post `{result: FormAnswer}` to answer it. */
export interface FormProgress {
  form: Form;
}

export interface FormAnswer {
  /** The id of the button that was pressed. It may be left out where there is only one. */
  action?: string;
  values?: Record<string, unknown>;
}
