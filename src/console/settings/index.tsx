import type { ComponentType, VNode } from 'preact';
import { link, type PageProps } from '../router.js';
import { Page, Tabs } from '../ui/layout.js';
import { inWords } from '../wording.js';
import { Connections } from './connections.js';
import { Keys } from './keys.js';
import { Notifications } from './notifications.js';
import { Secrets } from './secrets.js';

const VIEWS = new Map<string, ComponentType>([
  ['keys', Keys],
  ['secrets', Secrets],
  ['notifications', Notifications],
  ['connections', Connections],
]);

export function Settings({ route: [, tab = 'keys'] }: PageProps): VNode {
  const View = VIEWS.get(tab) ?? Keys;
  const tabs = [...VIEWS].map(([name, view]) => ({
    label: inWords(name),
    href: link('settings', name),
    isCurrent: view === View,
  }));
  return (
    <Page title="Settings">
      <Tabs label="Settings" tabs={tabs} />
      <View />
    </Page>
  );
}
