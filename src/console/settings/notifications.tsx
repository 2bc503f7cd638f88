import type { VNode } from 'preact';
import type { NotificationKind } from '../../contract/notifications.js';
import { booth } from '../api.js';
import { useAction, usePages } from '../loading.js';
import { Confirm } from '../ui/dialog.js';
import { Button, Input, Select } from '../ui/fields.js';
import { Section } from '../ui/layout.js';
import { Empty, Failure } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Ago } from '../ui/text.js';
import { commaList, inWords } from '../wording.js';
import { Add, type Entries } from './add.js';

export function Notifications(): VNode {
  const notifications = usePages((page) => booth.notifications.list(page));
  async function save({ name = '', kind, events, url, secret, to }: Entries): Promise<void> {
    const target =
      kind === 'email' ? { to: commaList(to) } : { url, secret: kind === 'webhook' ? secret : undefined };
    const body = { kind: kind as NotificationKind, events: commaList(events) ?? [], ...target };
    await booth.notifications.put(name, body);
    notifications.reload();
  }
  return (
    <>
      <Add
        title="New notification"
        about="Tell people or programs when something happens."
        start={{ kind: 'slack', events: 'approval.requested' }}
        save={save}
      >
        {(field, { kind }) => (
          <>
            <Input label="Name" hint="One of the same name is replaced." required {...field('name')} />
            <Select label="Kind" options={['slack', 'email', 'webhook']} {...field('kind')} />
            {kind === 'email' ? (
              <Input label="To" required {...field('to')} />
            ) : (
              <Input label="URL" required {...field('url')} />
            )}
            {kind === 'webhook' && <Input label="Signing secret" type="password" {...field('secret')} />}
            <Input
              label="Events"
              hint="Separated by commas, such as approval.requested, call.failed."
              required
              {...field('events')}
            />
          </>
        )}
      </Add>
      <PagedTable
        paged={notifications}
        empty={
          <Empty title="No notifications">
            Add one, so that reviewers hear of a held call without watching the inbox.
          </Empty>
        }
        columns={{
          Name: ({ name }) => name,
          Kind: ({ kind }) => inWords(kind),
          To: ({ url, to }) => to?.join(', ') ?? url,
          Events: ({ events }) => events.join(', '),
          State: ({ enabled, disabled_reason }) => (enabled ? 'On' : (disabled_reason ?? 'Off')),
          Action: ({ name }) => (
            <Confirm
              key={name}
              verb="Delete"
              what={name}
              onConfirm={() => booth.notifications.delete(name).then(notifications.reload)}
            >
              Nothing more will be sent to it.
            </Confirm>
          ),
        }}
      />
      <FailedDeliveries />
    </>
  );
}

function FailedDeliveries(): VNode {
  const failed = usePages((page) => booth.deliveries.list({ status: 'failed', ...page }));
  const { run, error } = useAction();
  return (
    <Section title="Failed deliveries">
      <Failure error={error} />
      <PagedTable
        paged={failed}
        empty={<p class="muted">None.</p>}
        columns={{
          Notification: ({ notification }) => notification,
          Event: ({ event_type }) => event_type,
          Cause: (delivery) => delivery.error,
          Made: ({ created_at }) => <Ago time={created_at} />,
          Action: ({ id }) => (
            <Button tone="quiet" onClick={() => run(() => booth.deliveries.resend(id).then(failed.reload))}>
              Send again
            </Button>
          ),
        }}
      />
    </Section>
  );
}
