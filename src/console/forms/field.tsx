// A form is a tree of fields over one JSON value. A part that nobody touches stays exactly as it was.
import type { ComponentChildren, ComponentType, VNode } from 'preact';
import type { JsonObject, JsonValue } from '../../json/index.js';

export type Option = readonly [value: JsonValue, label: string];

export interface Field {
  Control: ComponentType<ControlProps>;
  label: string;
  hint?: string;
  /** A warning, which does not stop the form. */
  caution?: string;
  required?: boolean;
  /** It is shown only while this holds for the object that it is in. */
  when?(siblings: JsonObject): boolean;
  /** It is folded away under "More settings". */
  rare?: boolean;
  /** Its first value, when it is added. */
  blank?: JsonValue;
  /** What applies while it is left empty. */
  placeholder?: string;
  options?: readonly Option[];
  /** Reads names to choose from. */
  names?(): Promise<string[]>;
  /** How its value is shown where it is only read, if not as it is stored. */
  show?(value: JsonValue): VNode;
  /** How its number is written in a list of changes. No two numbers may give the same text. */
  withUnit?(value: number): string;
  /** An object's members. */
  fields?: Fields;
  /** A list's items, or the members that `fields` does not name. */
  item?: Field;
  /** A warning to show at one item of a list. */
  cautionAt?(index: number): string | undefined;
  /** What the names of those members are called. */
  nameLabel?: string;
  isWhole?: boolean;
  /** Empty is a value of its own, and not the same as absent. */
  keepsEmpty?: boolean;
  /** For several choices: with none chosen it is absent, and not an empty list. */
  dropsEmpty?: boolean;
  /** For an argument: its JSON Schema, and the document that its references point into. */
  schema?: { node: unknown; root: unknown };
}

export type Fields = Record<string, Field>;
export type FieldOptions = Omit<Partial<Field>, 'Control' | 'label'>;

export interface ControlProps {
  field: Field;
  pointer: string;
  value: JsonValue | undefined;
  onChange(value: JsonValue | undefined): void;
  /** Buttons that act on the whole of it, such as Remove. */
  actions?: ComponentChildren;
}

export function FieldView(props: ControlProps): VNode {
  const { Control } = props.field;
  return <Control {...props} />;
}

/** Makes the function that describes fields of one kind, such as `text('Name', { required: true })`. */
export function kindOfField(Control: Field['Control'], defaults?: FieldOptions) {
  return (label: string, options?: FieldOptions): Field => ({ Control, label, ...defaults, ...options });
}
