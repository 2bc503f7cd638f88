import type { VNode } from 'preact';
import type { Rollback } from '../../contract/rollbacks.js';
import type { Fields } from '../forms/field.js';
import type { Paged } from '../loading.js';
import { link } from '../router.js';
import { Dialog, Opener } from '../ui/dialog.js';
import { Changes } from '../ui/diff.js';
import { Button } from '../ui/fields.js';
import { Section } from '../ui/layout.js';
import { Await, Empty, Notice } from '../ui/states.js';
import { Moment, Text } from '../ui/text.js';
import { counted, warningInWords } from '../wording.js';
import { editable } from './editor.js';

interface Version {
  version: number;
  updated_at: string | null;
}

interface VersionsProps<Item> {
  versions: Paged<Item>;
  /** The form that edits it. */
  fields: Fields;
  /** Shows the oldest version, which has none to be compared with. */
  whole(item: Item): VNode;
  /** Stores an old version anew, in place of `latest`. It is absent for those who may not. */
  restore?(old: Item, latest: Item): Promise<unknown>;
  /** What rolling back means for calls that are under way. */
  consequence: string;
}

export function Versions<Item extends Version>({
  versions,
  fields,
  whole,
  restore,
  consequence,
}: VersionsProps<Item>): VNode {
  const rollBack = (old: Item, latest: Item): VNode => (
    <Opener label="Roll back to this">
      {(onClose) => (
        <Dialog
          title={`Roll back to version ${old.version}?`}
          submit="Roll back"
          onSubmit={() => restore?.(old, latest).then(versions.reload)}
          onClose={onClose}
        >
          <Changes fields={fields} from={editable(latest).value} to={editable(old).value} />
          <p class="muted">It is stored as a new version. {consequence}</p>
        </Dialog>
      )}
    </Opener>
  );
  return (
    <>
      <Await loaded={versions}>
        {(list) =>
          list.length === 0 ? (
            <Empty title="No versions">Nothing has been stored yet.</Empty>
          ) : (
            list.map((item, index) => {
              const [latest = item, older] = [list[0], list[index + 1]];
              return (
                <Section
                  key={item.version}
                  title={`Version ${item.version}${index === 0 ? ', in use' : ''}`}
                  actions={restore && index > 0 && rollBack(item, latest)}
                >
                  <div class="card section">
                    <small>{item.updated_at && <Moment time={item.updated_at} />}</small>
                    {older ? (
                      <Changes fields={fields} from={editable(older).value} to={editable(item).value} />
                    ) : (
                      whole(item)
                    )}
                  </div>
                </Section>
              );
            })
          )
        }
      </Await>
      {versions.more && <Button onClick={versions.more}>Show more</Button>}
    </>
  );
}

const MOST_CALLS_LINKED = 20;

/** What a rollback leaves for the admin to look at. */
export function AfterRollback({ done: { warnings, held_calls, held_total } }: { done: Rollback }): VNode {
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <Text>{warningInWords(warning)}</Text>
        </Notice>
      ))}
      {held_total > 0 && (
        <div>
          <Notice tone="warn">
            {`${counted(held_total, 'waiting call')} made under a later version would still run as made.`}
          </Notice>
          <ul class="lines">
            {held_calls.slice(0, MOST_CALLS_LINKED).map(({ id, tool, status }) => (
              <li key={id}>
                <a href={link(status === 'queued' ? 'calls' : 'approvals', id)}>
                  <Text>{`${tool}, ${id}`}</Text>
                </a>
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
