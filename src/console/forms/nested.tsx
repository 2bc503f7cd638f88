// The fields that hold other fields: objects and lists.

import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import {
  getOwn,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  pointerTo,
  setOwn,
} from '../../json/index.js';
import { isSame } from '../changes.js';
import { focusFirstField } from '../focus.js';
import { Button, Fieldset, IconButton, Input } from '../ui/fields.js';
import { Notice } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { type ControlProps, type Field, type FieldOptions, type Fields, FieldView } from './field.js';
import { labelled } from './simple.js';

interface MembersProps {
  fields: Fields;
  pointer?: string;
  value: JsonObject;
  onChange(value: JsonObject): void;
}

function withMember(object: JsonObject, name: string, value: JsonValue | undefined): JsonObject {
  const changed = { ...object };
  if (value === undefined) delete changed[name];
  else setOwn(changed, name, value);
  return changed;
}

/** The fields of one object, with no frame around them. */
export function Members({ fields, pointer = '', value, onChange }: MembersProps): VNode {
  // What a choice hides is not sent, but it comes back if the choice is undone.
  const hidden = useRef(new Map<string, JsonValue | undefined>()).current;

  function change(name: string, member: JsonValue | undefined): void {
    let changed = withMember(value, name, member);
    for (const [other, { when, blank, required }] of Object.entries(fields)) {
      if (!when || when(value) === when(changed)) continue;
      if (when(value)) hidden.set(other, getOwn(value, other));
      changed = withMember(
        changed,
        other,
        when(changed) ? (hidden.get(other) ?? (required ? blank : undefined)) : undefined,
      );
    }
    onChange(changed);
  }

  const views = (areRare: boolean): VNode[] =>
    Object.entries(fields)
      .filter(([, { when, rare = false }]) => rare === areRare && (when?.(value) ?? true))
      .map(([name, field]) => (
        <FieldView
          key={name}
          field={field}
          pointer={pointerTo(pointer, name)}
          value={getOwn(value, name)}
          onChange={(member) => change(name, member)}
        />
      ));
  const rare = views(true);
  return (
    <>
      {views(false)}
      {rare.length > 0 && (
        <details>
          <summary>More settings</summary>
          <div class="stack">{rare}</div>
        </details>
      )}
    </>
  );
}

interface Entry {
  id: number;
  name: string;
  value?: JsonValue;
}

function objectOf(entries: Entry[], taken: Fields): JsonObject {
  const usable = entries.filter(({ name, value }) => value !== undefined && !Object.hasOwn(taken, name));
  return Object.fromEntries(usable.map(({ name, value = null }) => [name, value]));
}

let lastId = 0;

/** It stands under the rows, and hands the keyboard to the one that it adds. */
function AddRow(props: { noun: string; onAdd(): void; children?: ComponentChildren }): VNode {
  const row = useRef<HTMLDivElement>(null);
  const [added, setAdded] = useState(0);
  useLayoutEffect(() => {
    if (added > 0) focusFirstField(row.current?.previousElementSibling);
  }, [added]);
  function add(): void {
    props.onAdd();
    setAdded(added + 1);
  }
  return (
    <div ref={row} class="row">
      {props.children}
      <Button onClick={add}>Add {props.noun.toLowerCase()}</Button>
    </div>
  );
}

/** Members whose names the person chooses. A row may have no name yet, or another's, which an object cannot hold. */
function Entries({
  field,
  pointer = '',
  value,
  onChange,
}: Omit<MembersProps, 'fields'> & { field: Field }): VNode {
  const { item = field, nameLabel = 'Name', fields = {} } = field;
  const read = (): Entry[] =>
    Object.entries(value).map(([name, member]) => ({ id: ++lastId, name, value: member }));
  const [rows, setRows] = useState(read);
  if (!isSame(objectOf(rows, fields), value)) setRows(read());
  function change(next: Entry[]): void {
    setRows(next);
    onChange(objectOf(next, fields));
  }
  const edit = (row: Entry, changes: Partial<Entry>): void =>
    change(rows.map((other) => (other === row ? { ...row, ...changes } : other)));
  function faultOf({ id, name }: Entry): string | undefined {
    if (name === '') return 'Fill this in.';
    const isTaken =
      Object.hasOwn(fields, name) || rows.some((other) => other.id !== id && other.name === name);
    return isTaken ? 'Another has this name.' : undefined;
  }
  return (
    <>
      {rows.map((row) => (
        <div key={row.id} class="entry">
          <Input
            label={nameLabel}
            value={row.name}
            fault={faultOf(row)}
            onChange={(name) => edit(row, { name })}
          />
          <FieldView
            field={{ ...item, required: true }}
            pointer={pointerTo(pointer, row.name)}
            value={row.value}
            onChange={(member) => edit(row, { value: member })}
            actions={
              <IconButton
                icon="remove"
                label={`Remove ${row.name || nameLabel}`}
                onClick={() => change(rows.filter((other) => other !== row))}
              />
            }
          />
        </div>
      ))}
      <AddRow
        noun={nameLabel}
        onAdd={() => change([...rows, { id: ++lastId, name: '', value: item.blank }])}
      />
    </>
  );
}

/** An object's own fields, and then its other members if it may have any. */
export function ObjectParts({
  field,
  pointer,
  value,
  onChange,
}: Omit<MembersProps, 'fields'> & { field: Field }): VNode {
  const { fields = {}, item } = field;
  const part = (isNamed: boolean): JsonObject =>
    Object.fromEntries(Object.entries(value).filter(([name]) => Object.hasOwn(fields, name) === isNamed));
  return (
    <>
      <Members fields={fields} pointer={pointer} value={value} onChange={onChange} />
      {item && (
        <Entries
          field={field}
          pointer={pointer}
          value={part(false)}
          onChange={(others) => onChange({ ...part(true), ...others })}
        />
      )}
    </>
  );
}

function ObjectControl(props: ControlProps): VNode {
  const { field, pointer, value, onChange, actions } = props;
  const object = isJsonObject(value) ? value : {};
  const keepsEmpty = field.required || field.keepsEmpty;
  const parts = (
    <ObjectParts
      field={field}
      pointer={pointer}
      value={object}
      onChange={(changed) => onChange(keepsEmpty || Object.keys(changed).length > 0 ? changed : undefined)}
    />
  );
  // One without a label is only a step in the value, and needs no frame.
  if (!field.label) return parts;
  return (
    <Fieldset {...labelled(props)} required={false} value={value} hasParts actions={actions}>
      {field.caution && (
        <Notice tone="warn">
          <Text>{field.caution}</Text>
        </Notice>
      )}
      {parts}
    </Fieldset>
  );
}

/** An object that is left out while all its fields are. */
export function group(label: string, fields: Fields, options?: FieldOptions): Field {
  return { Control: ObjectControl, label, fields, blank: {}, ...options };
}

/** An object whose members are named by the person. */
export function map(label: string, nameLabel: string, item: Field, options?: FieldOptions): Field {
  return { Control: ObjectControl, label, nameLabel, item, ...options };
}

/** An object that is added whole, since some of its fields are required once it is there. */
function OptionalControl(props: ControlProps): VNode {
  const { field, value, onChange } = props;
  if (value === undefined) {
    return (
      <Fieldset {...labelled(props)} hasParts>
        <div>
          <Button onClick={() => onChange(field.blank)}>Add {field.label.toLowerCase()}</Button>
        </div>
      </Fieldset>
    );
  }
  const remove = (
    <IconButton icon="remove" label={`Remove ${field.label}`} onClick={() => onChange(undefined)} />
  );
  return <ObjectControl {...props} field={{ ...field, keepsEmpty: true }} actions={remove} />;
}

export function optional(object: Field): Field {
  return { ...object, Control: OptionalControl };
}

const ITEMS_AT_FIRST = 50;

function ListControl(props: ControlProps): VNode {
  const { field, pointer, value, onChange, actions } = props;
  const { item = field } = field;
  const [shown, setShown] = useState(ITEMS_AT_FIRST);
  const items = Array.isArray(value) ? value : [];
  const read = (): Omit<Entry, 'name'>[] => items.map((one) => ({ id: ++lastId, value: one }));
  const valuesOf = (entries: Omit<Entry, 'name'>[]): JsonValue[] => entries.map((row) => row.value ?? null);
  const [rows, setRows] = useState(read);
  if (!isSame(valuesOf(rows), items)) setRows(read());

  function change(next: typeof rows): void {
    setRows(next);
    onChange(next.length > 0 || field.required || field.keepsEmpty ? valuesOf(next) : undefined);
  }
  function add(): void {
    setShown(Math.max(shown, rows.length + 1));
    change([...rows, { id: ++lastId, value: item.blank }]);
  }
  const swap = (index: number): void =>
    change(rows.toSpliced(index, 2, ...rows.slice(index, index + 2).reverse()));

  return (
    <Fieldset {...labelled(props)} value={value} hasParts actions={actions}>
      {rows.slice(0, shown).map((row, index) => {
        const label = `${item.label} ${index + 1}`;
        return (
          <FieldView
            key={row.id}
            field={{ ...item, label, required: true, caution: field.cautionAt?.(index) }}
            pointer={pointerTo(pointer, index)}
            value={row.value}
            onChange={(changed) => change(rows.with(index, { ...row, value: changed }))}
            actions={
              <>
                {rows.length > 1 && (
                  <>
                    <IconButton
                      icon="up"
                      label={`Move up ${label}`}
                      disabled={index === 0}
                      onClick={() => swap(index - 1)}
                    />
                    <IconButton
                      icon="down"
                      label={`Move down ${label}`}
                      disabled={index === rows.length - 1}
                      onClick={() => swap(index)}
                    />
                  </>
                )}
                <IconButton
                  icon="remove"
                  label={`Remove ${label}`}
                  onClick={() => change(rows.toSpliced(index, 1))}
                />
              </>
            }
          />
        );
      })}
      <AddRow noun={item.label} onAdd={add}>
        {rows.length > shown && (
          <Button onClick={() => setShown(shown * 4)}>Show more of the {rows.length}</Button>
        )}
      </AddRow>
    </Fieldset>
  );
}

export function list(label: string, item: Field, options?: FieldOptions): Field {
  return { Control: ListControl, label, item, ...options };
}
