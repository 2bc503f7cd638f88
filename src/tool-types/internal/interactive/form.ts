import { isDay } from '../../../contract/calendar.js';
import type { Form, FormField } from '../../../contract/forms.js';
import { type FieldError, invalidFields } from '../../../contract/problem.js';
import { getOwn, isJsonObject, type JsonObject, type JsonValue, stringifyJson } from '../../../json/index.js';
import { compileSchema } from '../../../schema/index.js';
import type { Outcome, Step } from '../../tool-type.js';

const MAX_FORM_CHARACTERS = 60_000;
const SUBMIT = 'submit';
const CANCEL = 'cancel';

export type Filled = { action: string; values: JsonObject };

/** Shows the form as the call's progress, and waits for a person. */
export async function askPerson(step: Step, form: Form): Promise<Outcome> {
  step.progress({ form });
  return { kind: 'wait', answerer: 'person' };
}

/** What the form's schema cannot say. */
export function formFaults(form: Form): FieldError[] {
  const { fields = [], actions = [] } = form;
  const faults: FieldError[] = [];
  if (!form.title && !form.text && fields.length === 0 && !form.facts?.length) {
    faults.push({ pointer: '', detail: 'Give at least a title, a text, a fact or a field.' });
  }
  if (stringifyJson(form).length > MAX_FORM_CHARACTERS)
    faults.push({ pointer: '', detail: 'It is too long to show.' });
  for (const [index, { name, type, options }] of fields.entries()) {
    if (fields.findIndex((field) => field.name === name) < index) {
      faults.push({ pointer: `/fields/${index}/name`, detail: 'An earlier field has this name.' });
    }
    if (type.endsWith('select') !== (options !== undefined)) {
      faults.push({
        pointer: `/fields/${index}/options`,
        detail: 'A select or multiselect needs options, and no other type takes them.',
      });
    }
  }
  if (new Set(actions.map(({ id }) => id)).size < actions.length) {
    faults.push({ pointer: '/actions', detail: 'Each action needs an id of its own.' });
  }
  return faults;
}

/** Checks `{action, values}` against the form. The values alone will do where there is only one action. */
export async function readAnswer(form: Form, answer: JsonValue): Promise<Filled> {
  const { fields = [] } = form;
  const actions = form.actions?.map(({ id }) => id) ?? [SUBMIT];
  const isWhole =
    isJsonObject(answer) && Object.keys(answer).every((key) => key === 'action' || key === 'values');
  const isValues =
    !isWhole || (!isJsonObject(answer.values) && fields.some(({ name }) => Object.hasOwn(answer, name)));
  const filled = {
    ...(actions.length === 1 && { action: actions[0] }),
    values: {},
    ...(isValues ? { values: answer } : answer),
  };
  const pressed = form.actions?.find(({ id }) => id === (filled as JsonObject).action);
  if (pressed && (pressed.cancels ?? pressed.id === CANCEL)) return { action: pressed.id, values: {} };
  const validator = await compileSchema({
    type: 'object',
    required: ['action'],
    properties: {
      action: { enum: actions },
      values: {
        type: 'object',
        additionalProperties: false,
        required: fields.filter(({ required }) => required).map(({ name }) => name),
        properties: Object.fromEntries(fields.map((field) => [field.name, valueSchema(field)])),
      },
    },
  });
  const misfits = await validator.validate(filled as JsonObject);
  const errors = misfits.length > 0 ? misfits : dateFaults(fields, (filled as Filled).values);
  if (errors.length === 0) return filled as Filled;
  const within = (pointer: string): string => (isValues ? pointer.replace(/^\/values/, '') : pointer);
  throw invalidFields(
    errors.map(({ pointer, detail }) => ({ pointer: `/result${within(pointer)}`, detail })),
  );
}

function dateFaults(fields: FormField[], values: JsonObject): FieldError[] {
  return fields.flatMap(({ name, type }) => {
    const day = getOwn(values, name);
    if (type !== 'date' || typeof day !== 'string' || isDay(day)) return [];
    return { pointer: `/values/${name}`, detail: 'Expected a day of the calendar, as YYYY-MM-DD.' };
  });
}

function valueSchema({ type, options = [], required }: FormField): JsonObject {
  const least = required ? 1 : 0;
  switch (type) {
    case 'text':
    case 'textarea':
      return { type: 'string', minLength: least, maxLength: 100_000 };
    case 'date':
      return { type: 'string' };
    case 'select':
      return { enum: options };
    case 'multiselect':
      return { type: 'array', items: { enum: options }, uniqueItems: true, minItems: least };
    default:
      return { type };
  }
}
