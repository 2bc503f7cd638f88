import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { faultsAt } from '../api.js';
import { Dialog } from '../ui/dialog.js';
import { Button, type FieldProps } from '../ui/fields.js';

export type Entries = Record<string, string | undefined>;

interface AddProps {
  title: string;
  about: string;
  start?: Entries;
  save(entries: Entries): Promise<unknown>;
  /** `field` ties a control to one entry, and to the API's complaints about it. */
  children(
    field: (name: string) => Pick<FieldProps, 'value' | 'faults' | 'onChange'>,
    entries: Entries,
  ): ComponentChildren;
}

/** What a list is for, and a button that opens the form to add to it. */
export function Add({ title, about, start = {}, save, children }: AddProps): VNode {
  const [entries, setEntries] = useState<Entries>();
  return (
    <div class="spread">
      <p class="muted">{about}</p>
      <Button tone="primary" onClick={() => setEntries(start)}>
        {title}
      </Button>
      {entries && (
        <Dialog
          title={title}
          submit="Save"
          onSubmit={() => save(entries)}
          onClose={() => setEntries(undefined)}
        >
          {(error: unknown) =>
            children(
              (name) => ({
                value: entries[name],
                faults: faultsAt(error, `/${name}`),
                onChange: (text) => setEntries({ ...entries, [name]: text || undefined }),
              }),
              entries,
            )
          }
        </Dialog>
      )}
    </div>
  );
}
