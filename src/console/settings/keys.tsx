import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Key, NewKey } from '../../contract/keys.js';
import { booth, useMe } from '../api.js';
import { Intro } from '../config/resource.js';
import { useLoad, usePages } from '../loading.js';
import { toolsInWords } from '../policy/terms.js';
import { link } from '../router.js';
import { Dialog, Opener } from '../ui/dialog.js';
import { Checkbox, Input, Select } from '../ui/fields.js';
import { Await, Empty, Notice } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Code, Text, TimeLeft } from '../ui/text.js';
import { inWords, shortened } from '../wording.js';
import { decides, MadeKey } from './new-key.js';

const OVERLAPS = [
  ['3600', 'In an hour'],
  ['86400', 'In a day'],
  ['604800', 'In a week'],
] as const;

const secondsLeft = ({ expires_at }: Key): number =>
  expires_at ? (Date.parse(expires_at) - Date.now()) / 1000 : Number.POSITIVE_INFINITY;

function limitsOf({ tools, user_ids, rules, confirms_users }: Key): string {
  const limits = [
    tools !== true && `Tools: ${toolsInWords(tools)}`,
    user_ids && `Customers: ${user_ids.join(', ') || 'None'}`,
    confirms_users && 'Lets customers confirm',
    rules.length > 0 && `Rules: ${rules.map(({ name }) => name).join(', ')}`,
  ];
  return (
    limits
      .filter(Boolean)
      .map((limit) => shortened(String(limit), 200))
      .join('\n') || 'None'
  );
}

export function Keys(): VNode {
  const me = useMe();
  const keys = usePages((page) => booth.keys.list(page), 'keys');
  const [made, setMade] = useState<NewKey>();
  return (
    <>
      <Intro about="Give each agent and each reviewer their own.">
        <a class="button primary" href={link('settings', 'keys', 'new')}>
          New key
        </a>
      </Intro>
      {made && <MadeKey made={made} />}
      <PagedTable
        paged={keys}
        empty={<Empty title="No keys" />}
        columns={{
          Holder: ({ subject, id, prefix }) => (
            <>
              <Text>{id === me.key_id ? `${subject} (you)` : subject}</Text>
              <small>
                <code>{prefix}…</code>
              </small>
            </>
          ),
          Role: ({ role }) => inWords(role),
          Groups: ({ groups }) => groups.join(', ') || undefined,
          Limits: limitsOf,
          Expires: (key) =>
            !key.expires_at ? (
              'Never'
            ) : secondsLeft(key) > 0 ? (
              <TimeLeft until={key.expires_at} />
            ) : (
              'Expired'
            ),
          Action: (key) => (
            <span class="row">
              {decides(key) && (
                <Opener label="Groups" tone="quiet">
                  {(onClose) => <GroupsDialog of={key} onChanged={keys.reload} onClose={onClose} />}
                </Opener>
              )}
              <Opener label="Rotate" tone="quiet">
                {(onClose) => (
                  <RotateDialog old={key} onMade={setMade} onChanged={keys.reload} onClose={onClose} />
                )}
              </Opener>
              <Opener label="Revoke" tone="quiet">
                {(onClose) => <RevokeDialog of={key} onChanged={keys.reload} onClose={onClose} />}
              </Opener>
            </span>
          ),
        }}
      />
    </>
  );
}

interface KeyDialog {
  onChanged(): void;
  onClose(): void;
}

function GroupsDialog({ of: key, onChanged, onClose }: KeyDialog & { of: Key }): VNode {
  const [text, setText] = useState(key.groups.join(', '));
  const groups = text.split(',').flatMap((group) => group.trim() || []);
  return (
    <Dialog
      title={`The groups of ${key.subject}`}
      submit="Save"
      onSubmit={() => booth.keys.update(key.id, { groups }).then(onChanged)}
      onClose={onClose}
    >
      <p>They apply at once, also to calls that are already held. Votes that were cast stay counted.</p>
      <Input label="Groups" hint="Separated by commas." value={text} onChange={setText} />
    </Dialog>
  );
}

function RotateDialog({
  old,
  onMade,
  onChanged,
  onClose,
}: KeyDialog & { old: Key; onMade(made: NewKey): void }): VNode {
  const [overlap, setOverlap] = useState('86400');
  const { role, subject, groups, confirms_users, tools, rules, user_ids, expires_at, created_at } = old;
  async function rotate(): Promise<void> {
    const expires_in = expires_at
      ? Math.max(3600, Math.round((Date.parse(expires_at) - Date.parse(created_at)) / 1000))
      : undefined;
    onMade(
      await booth.keys.create({
        role,
        subject,
        groups,
        confirms_users,
        tools,
        rules,
        user_ids: user_ids ?? undefined,
        expires_in,
      }),
    );
    scrollTo(0, 0);
    // Rotating must not lengthen the old key's life.
    if (secondsLeft(old) > Number(overlap)) await booth.keys.update(old.id, { expires_in: Number(overlap) });
  }
  return (
    <Dialog
      title={`Rotate the key of ${subject}`}
      submit="Make the new key"
      onSubmit={() => rotate().finally(onChanged)}
      onClose={onClose}
    >
      <p>The new key has the same role, limits and lifetime. No call of the old one is stopped.</p>
      <Select label="The old key expires" value={overlap} options={OVERLAPS} onChange={setOverlap} />
    </Dialog>
  );
}

/** An admin's key that is limited to some customers cannot stand in for one that is not. */
function isFullAdmin(key: Key): boolean {
  return key.role === 'admin' && key.user_ids === null && secondsLeft(key) > 0;
}

function RevokeDialog({ of: key, onChanged, onClose }: KeyDialog & { of: Key }): VNode {
  const me = useMe();
  const [isUnderstood, setUnderstood] = useState(false);
  const isLast = useLoad(async () => {
    if (!isFullAdmin(key)) return false;
    for await (const other of booth.keys.list({ limit: 500 }))
      if (other.id !== key.id && isFullAdmin(other)) return false;
    return true;
  });
  return (
    <Dialog
      title={`Revoke the key of ${key.subject}?`}
      submit="Revoke"
      dismiss="Keep it"
      tone="danger"
      disabled={isLast.value === undefined}
      onSubmit={() => booth.keys.delete(key.id).then(onChanged)}
      onClose={onClose}
    >
      <p>
        It stops working at once, and its held and queued calls are denied.
        {key.id === me.key_id && ' You are signed in with it, and will be signed out.'}
      </p>
      <Await loaded={isLast}>
        {(last) =>
          last && (
            <>
              <Notice tone="bad">
                This is the last admin key. Without it, no key can change anything here. Rotate it instead, or
                make another first.
              </Notice>
              <p>To recover, whoever runs the server can make a new one:</p>
              <Code>{`toolbooth new-admin-key ${me.tenant.id}`}</Code>
              <Checkbox
                label="I understand that I may be locked out"
                required
                checked={isUnderstood}
                onChange={setUnderstood}
              />
            </>
          )
        }
      </Await>
    </Dialog>
  );
}
