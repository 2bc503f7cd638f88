import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { NewKey, Role } from '../../contract/keys.js';
import { booth, useMe } from '../api.js';
import { usePages } from '../loading.js';
import { Confirm } from '../ui/dialog.js';
import { Button, Input, Select } from '../ui/fields.js';
import { Empty, Notice } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Text, TimeLeft } from '../ui/text.js';
import { commaList, inWords } from '../wording.js';
import { Add, type Entries } from './add.js';

const LIFETIMES = [
  ['', 'Never'],
  ['1', 'In a day'],
  ['30', 'In 30 days'],
  ['365', 'In a year'],
] as const;

export function Keys(): VNode {
  const me = useMe();
  const keys = usePages((page) => booth.keys.list(page));
  const [made, setMade] = useState<NewKey>();
  async function save({ role, subject = '', groups, days }: Entries): Promise<void> {
    const expires_in = days ? Number(days) * 86_400 : undefined;
    setMade(await booth.keys.create({ role: role as Role, subject, groups: commaList(groups), expires_in }));
    keys.reload();
  }
  return (
    <>
      <Add
        title="New key"
        about="Give each agent and each reviewer their own."
        start={{ role: 'reviewer' }}
        save={save}
      >
        {(field) => (
          <>
            <Input
              label="Subject"
              hint="Calls, votes and events carry this name."
              required
              {...field('subject')}
            />
            <Select label="Role" options={['reviewer', 'agent', 'runner', 'admin']} {...field('role')} />
            <Input
              label="Groups"
              hint="Separated by commas. A rule can ask for a group's approval."
              {...field('groups')}
            />
            <Select label="Expires" options={LIFETIMES} {...field('days')} />
          </>
        )}
      </Add>
      {made && (
        <Notice tone="good">
          <span>
            <Text>{`Copy the key of ${made.subject} now. It is not shown again.\n`}</Text>
            <code>{made.key}</code>
          </span>
          {navigator.clipboard && (
            <Button onClick={() => navigator.clipboard.writeText(made.key)}>Copy</Button>
          )}
        </Notice>
      )}
      <PagedTable
        paged={keys}
        empty={<Empty title="No keys" />}
        columns={{
          Subject: ({ subject, id }) => (id === me.key_id ? `${subject} (you)` : subject),
          Role: ({ role }) => inWords(role),
          Key: ({ prefix }) => <code>{prefix}…</code>,
          Groups: ({ groups }) => groups.join(', ') || undefined,
          Expires: ({ expires_at }) => (expires_at ? <TimeLeft until={expires_at} /> : 'Never'),
          Action: ({ id, subject }) => (
            <Confirm
              key={id}
              verb="Revoke"
              what={`the key of ${subject}`}
              onConfirm={() => booth.keys.delete(id).then(keys.reload)}
            >
              It stops working at once, and its held and queued calls are denied.
            </Confirm>
          ),
        }}
      />
    </>
  );
}
