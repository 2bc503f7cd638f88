import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SlackLink, SlackLinkCode } from '../contract/slack.js';
import { booth, useMe } from './api.js';
import { useAction, useLoad, usePages } from './loading.js';
import { Button } from './ui/fields.js';
import { Section } from './ui/layout.js';
import { Failure } from './ui/states.js';
import { PagedTable } from './ui/table.js';
import { Ago, Code, Moment, Text } from './ui/text.js';

const LOOK_AGAIN_MS = 2000;

/** The signed-in person's own links, and the way to make one. */
export function LinkSlack(): VNode {
  const { subject } = useMe();
  const [code, setCode] = useState<SlackLinkCode>();
  const { run, busy, error } = useAction();
  const links = useLoad(async () => {
    const own: SlackLink[] = [];
    for await (const link of booth.slackLinks.list()) if (link.subject === subject) own.push(link);
    return own;
  });
  const ids = links.value?.map(({ id }) => id).join();

  // The code is typed in another window, and is of no more use once a link has come of it.
  useEffect(() => setCode(undefined), [ids]);
  useEffect(() => {
    if (!code) return undefined;
    const timer = setInterval(
      () => (Date.parse(code.expires_at) < Date.now() ? setCode(undefined) : links.reload()),
      LOOK_AGAIN_MS,
    );
    return () => clearInterval(timer);
  }, [code]);

  return (
    <>
      {links.value?.map((link) => (
        <div key={link.id} class="row">
          <span>
            Linked to <Text>{link.slack_user_name}</Text> in Slack
            {link.expires_at && (
              <>
                , until <Moment time={link.expires_at} />
              </>
            )}
          </span>
          <Unlink link={link} onDone={links.reload} />
        </div>
      ))}
      {code ? (
        <div class="section" role="status">
          <p>Type this into Slack within ten minutes. Whoever does so votes as you, so show it to nobody.</p>
          <Code>{code.command}</Code>
        </div>
      ) : (
        <div class="row">
          <Button
            disabled={busy || !links.value}
            onClick={() => run(() => booth.slackLinks.code().then(setCode))}
          >
            Link Slack
          </Button>
        </div>
      )}
      <Failure error={error ?? links.error} />
    </>
  );
}

/** Everyone's links, for an admin. */
export function SlackLinks(): VNode {
  const links = usePages((page) => booth.slackLinks.list({ limit: 20, ...page }), 'slack-links');
  return (
    <Section title="Linked Slack accounts">
      <PagedTable
        paged={links}
        empty={<p class="muted">None. Reviewers link theirs by pressing their own name in the menu.</p>}
        columns={{
          'Votes as': ({ subject }) => subject,
          'In Slack': ({ slack_user_name, slack_user_id }) => `${slack_user_name} (${slack_user_id})`,
          Made: ({ created_at }) => <Ago time={created_at} />,
          Ends: ({ expires_at }) => (expires_at ? <Moment time={expires_at} /> : 'With its key'),
          Action: (link) => <Unlink link={link} onDone={links.reload} />,
        }}
      />
    </Section>
  );
}

function Unlink({ link, onDone }: { link: SlackLink; onDone(): void }): VNode {
  const { run, busy, error } = useAction();
  return (
    <>
      <Button
        tone="quiet"
        disabled={busy}
        onClick={() => run(() => booth.slackLinks.delete(link.id).then(onDone))}
      >
        Unlink
      </Button>
      <Failure error={error} />
    </>
  );
}
