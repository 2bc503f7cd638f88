import type { ComponentChildren, VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { inWords } from '../wording.js';
import { type FaultSource, useFaults } from './form.js';
import { Icon, type IconName } from './icon.js';
import { Shown } from './layout.js';
import { spelledOut, Text } from './text.js';

interface ButtonProps {
  tone?: 'primary' | 'danger' | 'quiet';
  submit?: boolean;
  /** Tells a form's buttons apart. */
  value?: string;
  formNoValidate?: boolean;
  disabled?: boolean;
  shortcut?: string;
  'aria-label'?: string;
  'aria-pressed'?: boolean;
  onClick?(event: MouseEvent): void;
  children: ComponentChildren;
}

/** One that is disabled can still have the focus, which it would otherwise drop each time that it is busy. */
export function Button({ tone, submit, shortcut, disabled, onClick, children, ...rest }: ButtonProps): VNode {
  // The first half of a double click may have put this button under the pointer, with nobody having read it.
  function press(event: MouseEvent): void {
    if (disabled || event.detail > 1) event.preventDefault();
    else onClick?.(event);
  }
  return (
    <button
      type={submit ? 'submit' : 'button'}
      class={`button ${tone ?? ''}`}
      aria-keyshortcuts={shortcut}
      aria-disabled={disabled || undefined}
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

export function IconButton(props: {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick(): void;
}): VNode {
  return (
    <Button tone="quiet" aria-label={props.label} disabled={props.disabled} onClick={props.onClick}>
      <Icon name={props.icon} />
    </Button>
  );
}

/** A browser has a clipboard for pages only over https and on its own machine. */
export function CopyButton({ text }: { text: string }): VNode | null {
  const [isCopied, setCopied] = useState(false);
  if (!navigator.clipboard) return null;
  return (
    <Button onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}>
      {isCopied ? 'Copied' : 'Copy'}
    </Button>
  );
}

export interface Labelled extends Pick<FaultSource, 'pointer' | 'fault'> {
  label: string;
  hint?: ComponentChildren;
  required?: boolean;
}

export interface FieldProps extends Labelled {
  value: string | undefined;
  onChange(value: string): void;
  /** Stands beside the control, such as its unit. */
  beside?: ComponentChildren;
}

interface Control {
  id: string;
  value: string;
  required?: boolean;
  'aria-describedby': string;
  'aria-invalid': boolean;
  onInput(event: Event): void;
}

/** Screen readers hear `required` from the control itself. */
function RequiredMark({ required }: Pick<Labelled, 'required'>): VNode | null {
  return required ? (
    <span class="required" aria-hidden="true">
      required
    </span>
  ) : null;
}

function Hint({ hint }: Pick<Labelled, 'hint'>): VNode | null {
  return hint ? (
    <small>
      <Shown>{hint}</Shown>
    </small>
  ) : null;
}

function Field(props: FieldProps & { whenEmpty?: string; children(control: Control): VNode }): VNode {
  const { label, hint, pointer, required, value = '', onChange, whenEmpty = 'Fill this in.' } = props;
  const id = useId();
  const fault = 'fault' in props ? props.fault : required && value.trim() === '' ? whenEmpty : undefined;
  const { isInvalid, messages } = useFaults({ pointer, fault, value });
  return (
    <div class="field">
      <div class="label">
        <label for={id}>
          <Text>{label}</Text>
        </label>
        <RequiredMark required={required} />
      </div>
      <div class="control">
        {props.children({
          id,
          value,
          required,
          'aria-describedby': `${id}-notes`,
          'aria-invalid': isInvalid,
          onInput: (event) => onChange((event.target as HTMLInputElement).value),
        })}
        {props.beside}
      </div>
      <div id={`${id}-notes`}>
        {messages}
        <Hint hint={hint} />
      </div>
    </div>
  );
}

interface InputProps extends FieldProps {
  type?: 'text' | 'password' | 'date' | 'search';
  placeholder?: string;
  suggestions?: string[];
}

export function Input({ type = 'text', placeholder, suggestions, ...field }: InputProps): VNode {
  return (
    <Field {...field}>
      {(control) => (
        <>
          <input
            type={type as 'text'}
            autocomplete={type === 'password' ? 'new-password' : 'off'}
            autocapitalize="off"
            spellcheck={false}
            placeholder={placeholder}
            {...control}
            {...(suggestions && ({ list: `${control.id}-list` } as object))}
          />
          {suggestions && (
            <datalist id={`${control.id}-list`}>
              {suggestions.map((suggestion) => (
                <option key={suggestion} value={suggestion} />
              ))}
            </datalist>
          )}
        </>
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
    <Field {...props} whenEmpty="Choose one.">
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

interface CheckboxProps extends Labelled {
  checked: boolean;
  /** It takes effect at once, with no Save. */
  isSwitch?: boolean;
  onChange(checked: boolean): void;
}

export function Checkbox({
  label,
  hint,
  pointer,
  required,
  checked,
  isSwitch,
  onChange,
}: CheckboxProps): VNode {
  const id = useId();
  const fault = required && !checked ? 'Tick this to go on.' : undefined;
  const { isInvalid, messages } = useFaults({ pointer, fault, value: checked });
  function toggle(event: Event): void {
    // The box shows what is so, also when the change is refused or must be confirmed first.
    (event.target as HTMLInputElement).checked = checked;
    onChange(!checked);
  }
  return (
    <div class="field tick">
      <div class="label">
        <label class="checkbox">
          <input
            type="checkbox"
            role={isSwitch ? 'switch' : undefined}
            checked={checked}
            required={required}
            aria-invalid={isInvalid}
            aria-describedby={id}
            onChange={toggle}
          />
          <Text>{label}</Text>
        </label>
        <RequiredMark required={required} />
      </div>
      <div id={id}>
        {messages}
        <Hint hint={hint} />
      </div>
    </div>
  );
}

interface FieldsetProps extends Labelled, Pick<FaultSource, 'value' | 'hasParts'> {
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** Several controls under one label. */
export function Fieldset({ label, hint, required, actions, children, ...source }: FieldsetProps): VNode {
  const { messages } = useFaults(source);
  return (
    <fieldset>
      <legend>
        <Text>{label}</Text> {required && <span class="required">required</span>}
      </legend>
      {actions && <div class="row part-actions">{actions}</div>}
      <Hint hint={hint} />
      {messages}
      <div class="stack parts">{children}</div>
    </fieldset>
  );
}
