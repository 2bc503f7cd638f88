import type { VNode } from 'preact';
import { EVENT_TYPES, matchesAnEvent } from '../../contract/event-types.js';
import type { Delivery, Notification, NotificationInput } from '../../contract/notifications.js';
import { slackManifest } from '../../contract/slack-manifest.js';
import type { JsonObject } from '../../json/index.js';
import { booth, useMe } from '../api.js';
import { credential } from '../config/credentials.js';
import { editable } from '../config/editor.js';
import { groups, knownWords, selector, words } from '../config/fields.js';
import { type Condition, Health } from '../config/health.js';
import { viewOf } from '../config/resource.js';
import type { View } from '../config/views.js';
import { FieldView, kindOfField } from '../forms/field.js';
import { choice, line, tick } from '../forms/simple.js';
import { useAction, usePages } from '../loading.js';
import { currentFilters } from '../router.js';
import { SlackLinks } from '../slack-links.js';
import { Dialog, Opener } from '../ui/dialog.js';
import { Button, CopyButton, Select } from '../ui/fields.js';
import { Badge, Section } from '../ui/layout.js';
import { Failure } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Ago, Code, Moment, Text } from '../ui/text.js';
import { counted, inWords, warningInWords, withoutRoutes } from '../wording.js';

const neverFires = (type: string): string => `No event is called ${type}, so it will never fire.`;
const EVENTS = knownWords(neverFires, matchesAnEvent)('Events', {
  required: true,
  names: async () => EVENT_TYPES,
  hint: 'Separated by commas. call.* stands for all that begin with call.',
});

/** A delivery is tried for three days, so one that is still pending says as much as one that has failed. */
async function conditionOf({
  name,
  kind,
  enabled,
  disabled_reason,
  warnings,
}: Notification): Promise<Condition> {
  if (!enabled) return { state: 'off', tone: disabled_reason ? 'bad' : 'plain', detail: disabled_reason };
  if (kind === 'slack_app' && warnings)
    return { state: 'needs attention', tone: 'bad', detail: warnings.map(warningInWords).join(' ') };
  const { data } = await booth.deliveries.list({ notification: name, limit: 50 });
  const latest = data.find(({ status, error }) => status === 'delivered' || error);
  if (!latest) return { state: 'on', tone: 'plain', detail: 'Nothing has been sent yet.' };
  if (latest.status === 'delivered') return { state: 'working', tone: 'good' };
  return { state: 'failing', tone: 'bad', detail: latest.error };
}

function Enable({ notification, onChanged }: { notification: Notification; onChanged(): void }): VNode {
  const { run, busy, error } = useAction();
  const { value, version } = editable(notification);
  const enable = (): Promise<unknown> =>
    booth.notifications
      .put(notification.name, { ...(value as NotificationInput), enabled: true }, { ifMatch: version })
      .finally(onChanged);
  return (
    <>
      <Button disabled={busy} onClick={() => run(enable)}>
        Enable
      </Button>
      <Failure error={error} />
    </>
  );
}

/** Without a `notification` that has a signing secret, it is that of an app in Socket Mode. */
function Manifest({ notification }: { notification?: Notification }): VNode {
  const { tenant } = useMe();
  const requestUrl =
    notification?.signing_secret && `${location.origin}/slack/${tenant.id}/${notification.name}`;
  const text = JSON.stringify(slackManifest(requestUrl), null, 2);
  return (
    <Opener label="Manifest" tone={notification && 'quiet'}>
      {(onClose) => (
        <Dialog title="The Slack app's manifest" dismiss="Close" onClose={onClose}>
          <div class="spread">
            <p>Make the app from this in Slack's settings, or paste it into its App Manifest page.</p>
            <CopyButton text={text} />
          </div>
          <Code>{text}</Code>
        </Dialog>
      )}
    </Opener>
  );
}

const slackChannel = kindOfField(
  (props): VNode => (
    <FieldView
      {...props}
      field={line(props.field.label, { required: true, hint: props.field.hint })}
      actions={<Manifest />}
    />
  ),
);

const ofKind =
  (...kinds: unknown[]) =>
  ({ kind }: JsonObject): boolean =>
    kinds.includes(kind);

const KINDS = [
  ['slack_app', 'Slack app, with Approve and Reject'],
  ['slack', 'Slack webhook'],
  ['email', 'Email'],
  ['webhook', 'Webhook'],
] as const;

const view = viewOf('Notifications', {
  noun: 'notification',
  about: 'Tell people or programs when something happens, such as a call being held.',
  path: ['settings', 'notifications'],
  store: booth.notifications,
  blank: { kind: 'slack', events: ['approval.requested'] },
  fields: ({ kind }) => ({
    kind: choice('Kind', [...KINDS], { required: true }),
    // Whoever has a Slack URL can post with it, so it is never read back.
    url: (kind === 'slack' ? credential : line)('URL', {
      required: true,
      when: ofKind('slack', 'webhook'),
    }),
    secret: credential('Signing secret', { when: ofKind('webhook') }),
    to: words('To', { required: true, when: ofKind('email') }),
    channel: slackChannel('Channel', {
      required: true,
      when: ofKind('slack_app'),
      hint: 'Its id or name. Make the app from the manifest, and invite it to the channel.',
    }),
    bot_token: credential('Bot token', {
      required: true,
      when: ofKind('slack_app'),
      hint: 'It starts with xoxb-.',
    }),
    app_token: credential('App token', {
      when: ofKind('slack_app'),
      hint: 'It starts with xapp-. Clicks then arrive over Socket Mode, which needs no public address.',
    }),
    signing_secret: credential("Or Slack's signing secret", {
      when: ofKind('slack_app'),
      hint: "Clicks then arrive over HTTP, at the address in this notification's manifest.",
    }),
    events: EVENTS,
    groups: groups('Only for the groups', { hint: 'Only approvals that ask one of these.' }),
    tools: selector('Only for the tools'),
    enabled: tick('Enabled', { blank: true }),
  }),
  columns: {
    To: ({ kind, url, to, channel }) =>
      kind === 'slack' ? 'Slack' : (to?.join(', ') ?? channel ?? url ?? inWords(kind)),
    Events: ({ kind, events, groups, tools, warnings = [] }) => (
      <>
        <Text>{events.join(', ')}</Text>
        {groups && (
          <small>
            <Text>{`For ${groups.join(', ')}`}</Text>
          </small>
        )}
        {Array.isArray(tools) && (
          <small>
            <Text>{`Of ${tools.join(', ') || 'no tool'}`}</Text>
          </small>
        )}
        {kind !== 'slack_app' &&
          warnings.map((warning) => (
            <small key={warning} class="caution">
              <Text>{warningInWords(warning)}</Text>
            </small>
          ))}
      </>
    ),
    Health: (notification) => (
      <Health read={() => conditionOf(notification)} version={notification.version} />
    ),
  },
  actions: (notification, reload) => (
    <>
      {!notification.enabled && <Enable notification={notification} onChanged={reload} />}
      {notification.kind === 'slack_app' && <Manifest notification={notification} />}
    </>
  ),
  onDelete: 'Nothing more will be sent to it.',
});

export const NOTIFICATIONS: View = {
  ...view,
  List: () => (
    <>
      <view.List />
      <Deliveries />
      <SlackLinks />
    </>
  ),
};

function stateOf({ status, error }: Delivery): VNode {
  if (status === 'pending')
    return <Badge of={error ? 'retrying' : 'waiting'} tone={error ? 'bad' : 'info'} />;
  return <Badge of={status} tone={status === 'delivered' ? 'good' : 'bad'} />;
}

function Deliveries(): VNode {
  const filter = currentFilters().bound('status');
  const status = (filter.value || undefined) as Delivery['status'] | undefined;
  const deliveries = usePages(
    (page) => booth.deliveries.list({ status, limit: 20, ...page }),
    `deliveries/${status}`,
  );
  const { run, error } = useAction();
  return (
    <Section title="Deliveries" actions={<Button onClick={deliveries.reload}>Refresh</Button>}>
      <div class="row">
        <Select
          label="Show"
          options={[['', 'All'], ['pending', 'Waiting or retrying'], 'failed', 'delivered']}
          {...filter}
        />
      </div>
      <Failure error={error} />
      <PagedTable
        paged={deliveries}
        empty={<p class="muted">None in the last 30 days.</p>}
        columns={{
          Notification: ({ notification }) => notification,
          Event: ({ event_type }) => event_type,
          Health: (delivery) => (
            <>
              {stateOf(delivery)}
              {delivery.status !== 'delivered' && delivery.error && (
                <small>
                  <Text>{`${withoutRoutes(delivery.error)} (${counted(delivery.attempts, 'attempt')})`}</Text>
                </small>
              )}
            </>
          ),
          'Next try': ({ next_attempt_at }) => next_attempt_at && <Moment time={next_attempt_at} />,
          Made: ({ created_at }) => <Ago time={created_at} />,
          Action: ({ id }) => (
            <Button
              tone="quiet"
              onClick={() => run(() => booth.deliveries.resend(id).then(deliveries.reload))}
            >
              Send again
            </Button>
          ),
        }}
      />
    </Section>
  );
}
