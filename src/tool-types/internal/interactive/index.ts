// `ask_user` and `confirm` are presets of `widget`, with a plainer result.
import { Type } from '@sinclair/typebox';
import { Form, FormOptions } from '../../../contract/forms.js';
import { closed } from '../../../contract/shapes.js';
import { isJsonObject, type JsonValue } from '../../../json/index.js';
import { type Builtin, defineBuiltin } from '../builtin.js';
import { askPerson, formFaults, readAnswer } from './form.js';

const common = { category: 'interactive', risk: 'safe', repeatable: true } as const;
const question = Type.String({
  minLength: 1,
  maxLength: 10_000,
  description: 'As the person should read it.',
});

const widget = defineBuiltin({
  ...common,
  name: 'widget',
  description:
    'Shows a person a card or a form, and waits for their answer: the action they chose and the values they filled in.',
  input: Form,
  checkArguments: formFaults,
  run: (step) => askPerson(step, step.args),
  checkAnswer: readAnswer,
});

function questionForm({ question, options }: { question: string; options?: string[] }): Form {
  const kind = options ? ({ type: 'select', options } as const) : ({ type: 'textarea' } as const);
  return { text: question, fields: [{ name: 'answer', label: 'Answer', required: true, ...kind }] };
}

const askUser = defineBuiltin({
  ...common,
  name: 'ask_user',
  description: 'Asks a person a question, and waits for the answer. With options, the answer is one of them.',
  input: closed({ question, options: Type.Optional(FormOptions) }),
  checkArguments: (args) => formFaults(questionForm(args)),
  run: (step) => askPerson(step, questionForm(step.args)),
  async checkAnswer(args, result) {
    const { values } = await readAnswer(
      questionForm(args),
      isJsonObject(result) ? result : { answer: result },
    );
    return values.answer as JsonValue;
  },
});

function confirmForm({ question }: { question: string }): Form {
  return {
    text: question,
    actions: [
      { id: 'yes', label: 'Yes' },
      { id: 'no', label: 'No' },
    ],
  };
}

const confirm = defineBuiltin({
  ...common,
  name: 'confirm',
  description: 'Asks a person a yes-or-no question, and waits. The result is true for yes and false for no.',
  input: closed({ question }),
  run: (step) => askPerson(step, confirmForm(step.args)),
  async checkAnswer(args, result) {
    if (typeof result === 'boolean') return result;
    return (
      (await readAnswer(confirmForm(args), isJsonObject(result) ? result : { action: result })).action ===
      'yes'
    );
  },
});

export const INTERACTIVE_BUILTINS: Builtin[] = [widget, askUser, confirm];
