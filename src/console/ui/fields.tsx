import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import type { FieldError } from '../../contract/problem.js';
import { inWords } from '../wording.js';
import { spelledOut, Text } from './text.js';

interface ButtonProps {
  tone?: 'primary' | 'danger' | 'quiet';
  submit?: boolean;
  disabled?: boolean;
  shortcut?: string;
  onClick?(): void;
  children: ComponentChildren;
}

export function Button({ tone, submit, shortcut, onClick, children, ...rest }: ButtonProps): VNode {
  // The first half of a double click may have put this button under the pointer, with nobody having read it.
  function press(event: MouseEvent): void {
    if (event.detail > 1) event.preventDefault();
    else onClick?.();
  }
  return (
    <button
      type={submit ? 'submit' : 'button'}
      class={`button ${tone ?? ''}`}
      aria-keyshortcuts={shortcut}
      onClick={press}
      {...rest}
    >
      {children}
      {shortcut && (
        <span class="key" aria-hidden="true">
          {shortcut}
        </span>
      )}
    </button>
  );
}

export function Form({ onSubmit, children }: { onSubmit(): void; children: ComponentChildren }): VNode {
  function submit(event: Event): void {
    event.preventDefault();
    onSubmit();
  }
  return (
    <form class="stack" onSubmit={submit}>
      {children}
    </form>
  );
}

export interface FieldProps {
  label: string;
  hint?: string;
  faults?: FieldError[];
  required?: boolean;
  value: string | undefined;
  onChange(value: string): void;
}

interface Control {
  id: string;
  value: string;
  required?: boolean;
  'aria-describedby': string;
  'aria-invalid': boolean;
  onInput(event: Event): void;
}

function Field(props: FieldProps & { children(control: Control): VNode }): VNode {
  const { label, hint, faults = [], required, value = '', onChange } = props;
  const id = useId();
  return (
    <div class="field">
      <label for={id}>
        <Text>{label}</Text>
      </label>
      {props.children({
        id,
        value,
        required,
        'aria-describedby': `${id}-notes`,
        'aria-invalid': faults.length > 0,
        onInput: (event) => onChange((event.target as HTMLInputElement).value),
      })}
      <div id={`${id}-notes`}>
        {faults.map(({ pointer, detail }) => (
          <small key={pointer + detail} class="fault">
            <Text>{pointer ? `${pointer}: ${detail}` : detail}</Text>
          </small>
        ))}
        {hint && (
          <small>
            <Text>{hint}</Text>
          </small>
        )}
      </div>
    </div>
  );
}

export function Input({
  type = 'text',
  ...field
}: FieldProps & { type?: 'text' | 'password' | 'date' }): VNode {
  return (
    <Field {...field}>
      {(control) => (
        <input
          type={type as 'text'}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          {...control}
        />
      )}
    </Field>
  );
}

export function TextArea({
  code,
  rows = 3,
  ...field
}: FieldProps & { code?: boolean; rows?: number }): VNode {
  return (
    <Field {...field}>
      {(control) => (
        <textarea class={code ? 'mono' : undefined} spellcheck={!code} rows={rows} {...control} />
      )}
    </Field>
  );
}

/** An option is a name to put in words, or a value and its label. */
export function Select(
  props: FieldProps & { options: readonly (string | readonly [string, string])[] },
): VNode {
  const options = props.options.map((option) =>
    typeof option === 'string' ? [option, inWords(option)] : option,
  );
  return (
    <Field {...props}>
      {(control) => (
        <select {...control}>
          {options.map(([value, label]) => (
            <option key={value} value={value}>
              {spelledOut(label ?? '')}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox(props: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}): VNode {
  return (
    <label class="checkbox">
      <input type="checkbox" checked={props.checked} onChange={() => props.onChange(!props.checked)} />
      <Text>{props.label}</Text>
    </label>
  );
}
