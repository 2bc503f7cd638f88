import type { ComponentType, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { booth, signals, useMe } from './api.js';
import { isFocusIdle } from './focus.js';
import icon from './icon.svg';
import { Inbox } from './inbox/index.js';
import { countInWords, useWaiting, WaitingContext } from './inbox/queues.js';
import { useListener } from './live.js';
import { useLoad } from './loading.js';
import { PauseBanner } from './pause-banner.js';
import { asLeft, link, type PageProps, useRoute } from './router.js';
import { LinkSlack } from './slack-links.js';
import { applyTheme, savedTheme, THEMES } from './theme.js';
import { Dialog } from './ui/dialog.js';
import { Select } from './ui/fields.js';
import { Icon, type IconName } from './ui/icon.js';
import { Facts } from './ui/layout.js';
import { Await, Empty } from './ui/states.js';
import { Text } from './ui/text.js';
import { inWords } from './wording.js';

interface Section {
  name: IconName;
  /** The first segments that lead here, if they are not its name. */
  paths?: string[];
  needs?: 'oversees' | 'isAdmin';
  load(): Promise<ComponentType<PageProps>>;
}

const SECTIONS: Section[] = [
  {
    name: 'inbox',
    paths: ['approvals', 'questions', 'unsettled'],
    needs: 'oversees',
    load: async () => Inbox,
  },
  { name: 'calls', paths: ['calls', 'sessions'], load: async () => (await import('./calls/index.js')).Calls },
  {
    name: 'tools',
    paths: [
      'tools',
      'new-tool',
      'import',
      'toolsets',
      'mcp-servers',
      'apps',
      'agents',
      'skills',
      'runners',
      'start',
    ],
    load: async () => (await import('./tools/index.js')).Tools,
  },
  { name: 'policy', needs: 'oversees', load: async () => (await import('./policy/index.js')).PolicyPage },
  { name: 'overview', needs: 'oversees', load: async () => (await import('./overview/index.js')).Overview },
  { name: 'settings', needs: 'isAdmin', load: async () => (await import('./settings/index.js')).Settings },
];

export function Shell({ isLive }: { isLive: boolean }): VNode {
  const me = useMe();
  const route = useRoute();
  const [showsAccount, setShowsAccount] = useState(false);
  const sections = SECTIONS.filter(({ needs }) => !needs || me[needs]);
  const [first] = route;
  const current = sections.find(({ name, paths = [name] }) => !first || paths.includes(first));
  const page = useLoad(async () => ({ Page: (await current?.load()) ?? NoSuchPage }), current?.name);

  const waiting = useWaiting();
  const inAll = waiting && countInWords(Object.values(waiting));
  const [isSignedOut, setSignedOut] = useState(false);
  useListener(signals, 'signed-out', () => setSignedOut(true));
  useListener(signals, 'answered', () => setSignedOut(false));
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = `${inAll ? `(${inAll}) ` : ''}${inWords(current?.name ?? 'not found')} · Toolbooth`;
  }, [current, inAll]);

  // The link that was followed may be gone, and the keyboard would then start again from the top.
  useEffect(() => {
    if (isFocusIdle()) main.current?.focus({ preventScroll: true });
  }, [route.join('/'), page.value]);

  return (
    <div class="shell">
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        Skip to the page
      </button>
      <header class="rail">
        <a class="brand" href={link()}>
          <img src={icon} alt="" width="26" height="26" />
          Toolbooth
        </a>
        <nav aria-label="Sections">
          {sections.map(({ name, paths }) => (
            <a
              key={name}
              href={asLeft(link(paths?.[0] ?? name))}
              data-returns
              aria-current={name === current?.name && 'page'}
            >
              <Icon name={name} />
              {inWords(name)}
              {name === 'inbox' && inAll && <span class="count">{inAll}</span>}
            </a>
          ))}
        </nav>
        <button type="button" class="account" onClick={() => setShowsAccount(true)}>
          <span class="avatar" aria-hidden="true">
            {[...me.subject][0]}
          </span>
          <span class="clipped">
            <Text>{me.subject}</Text>
            <small class="clipped">
              {inWords(me.role)} · {me.tenant.name}
            </small>
          </span>
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        {(isSignedOut || !isLive) && (
          <p class="offline" role="status">
            {isSignedOut
              ? 'Your sign-in has ended. Sign in again in another tab, and what you typed here can be saved.'
              : 'Reconnecting. What you see may be out of date.'}
          </p>
        )}
        {me.oversees && <PauseBanner />}
        <Await loaded={{ ...page, reload: () => location.reload() }}>
          {({ Page }) => (
            <WaitingContext.Provider value={waiting}>
              <Page route={route} />
            </WaitingContext.Provider>
          )}
        </Await>
      </main>
      {showsAccount && <Account onClose={() => setShowsAccount(false)} />}
    </div>
  );
}

function NoSuchPage(): VNode {
  return (
    <Empty title="There is no such page" heading="h1">
      The address is wrong, or your role may not use it. <a href={link()}>Go to the start</a>
    </Empty>
  );
}

function Account({ onClose }: { onClose(): void }): VNode {
  const me = useMe();
  const [theme, setTheme] = useState(savedTheme);
  useEffect(() => applyTheme(theme), [theme]);
  async function signOut(): Promise<void> {
    await booth.request('POST', '/console/sign-out');
    // Nothing that the page remembers is left for whoever signs in next.
    location.reload();
  }
  return (
    <Dialog title="Account" submit="Sign out" dismiss="Close" onSubmit={signOut} onClose={onClose}>
      <Facts
        of={{ Subject: me.subject, Role: me.role, Tenant: me.tenant.name, Groups: me.groups.join(', ') }}
      />
      {me.reviews && <LinkSlack />}
      {/* It is saved at once, so the dialog is not told of it as a draft. */}
      <div onInput={(event) => event.stopPropagation()}>
        <Select label="Theme" value={theme} options={THEMES} onChange={setTheme} />
      </div>
    </Dialog>
  );
}
