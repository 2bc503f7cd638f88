import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Call } from '../../contract/calls.js';
import type { FormField, FormProgress, Form as Question } from '../../contract/forms.js';
import { getOwn, parseJson } from '../../json/index.js';
import { booth, faultsAt } from '../api.js';
import { announceChange } from '../live.js';
import type { Action } from '../loading.js';
import { Button, Checkbox, Input, Select, TextArea } from '../ui/fields.js';
import { Failure } from '../ui/states.js';
import { Text } from '../ui/text.js';

type Entry = string | string[] | boolean;

export function formOf(call: Call): Question | undefined {
  return call.answerer === 'person' ? (call.progress as FormProgress | null)?.form : undefined;
}

function valueOfEntry({ type }: FormField, entry: Entry | undefined): unknown {
  if (type === 'boolean') return entry === true;
  if (entry === '') return undefined;
  const isNumber =
    (type === 'number' || type === 'integer') && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(String(entry));
  return isNumber ? parseJson(String(entry)) : entry;
}

export function QuestionForm({ id, form, sending }: { id: string; form: Question; sending: Action }): VNode {
  const { fields = [], facts = [], actions = [{ id: 'submit', label: 'Send' }] } = form;
  const [entries, setEntries] = useState<Record<string, Entry>>({});
  const { run, busy, error } = sending;

  async function answer(action: string): Promise<void> {
    const values = Object.fromEntries(
      fields.map((field) => [field.name, valueOfEntry(field, getOwn(entries, field.name))]),
    );
    await booth.calls.answer(id, { result: { action, values } }).finally(announceChange);
  }

  function control({ name, label = name, type, options = [], required }: FormField): VNode {
    const entry = getOwn(entries, name);
    const onChange = (value: Entry): void => setEntries({ ...entries, [name]: value });
    if (type === 'boolean') return <Checkbox label={label} checked={entry === true} onChange={onChange} />;
    if (type === 'multiselect') {
      const chosen = Array.isArray(entry) ? entry : [];
      return (
        <fieldset>
          <legend>
            <Text>{label}</Text>
          </legend>
          {options.map((option) => (
            <Checkbox
              key={option}
              label={option}
              checked={chosen.includes(option)}
              onChange={(on) =>
                onChange(on ? [...chosen, option] : chosen.filter((other) => other !== option))
              }
            />
          ))}
        </fieldset>
      );
    }
    const props = {
      label,
      required,
      value: String(entry ?? ''),
      onChange,
      faults: faultsAt(error, `/result/values/${name}`),
    };
    if (type === 'select')
      return (
        <Select
          {...props}
          options={[['', 'Choose'], ...options.map((option) => [option, option] as const)]}
        />
      );
    return type === 'textarea' ? (
      <TextArea {...props} />
    ) : (
      <Input {...props} type={type === 'date' ? 'date' : 'text'} />
    );
  }

  return (
    <div class="card stack">
      {form.text && (
        <p>
          <Text>{form.text}</Text>
        </p>
      )}
      {facts.map(({ label, value }, index) => (
        <div key={index}>
          <small>
            <Text>{label}</Text>
          </small>
          <Text>{value}</Text>
        </div>
      ))}
      {fields.map(control)}
      <Failure error={error} />
      <div class="row">
        {actions.map((action, index) => (
          <Button
            key={action.id}
            tone={index === 0 ? 'primary' : undefined}
            disabled={busy}
            onClick={() => run(() => answer(action.id))}
          >
            <Text>{action.label}</Text>
          </Button>
        ))}
      </div>
    </div>
  );
}
