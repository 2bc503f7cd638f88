import type { VNode } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Approval } from '../../contract/approvals.js';
import { booth, useMe } from '../api.js';
import { mayLeave } from '../drafts.js';
import { useLoad, usePages, useSettled } from '../loading.js';
import { currentFilters, link, navigate, type PageProps } from '../router.js';
import { useShortcuts } from '../shortcuts.js';
import { Dialog } from '../ui/dialog.js';
import { Button } from '../ui/fields.js';
import { Icon } from '../ui/icon.js';
import { Tabs } from '../ui/layout.js';
import { Await, Empty } from '../ui/states.js';
import { ApprovalView } from './approval.js';
import { DecideSeveral } from './decide-several.js';
import { QueueFilters } from './queue-filters.js';
import { QueueRow } from './queue-row.js';
import {
  comesAfter,
  countInWords,
  type Item,
  QUEUE_NAMES,
  QUEUES,
  type Queue,
  WaitingContext,
} from './queues.js';
import { WaitingCall } from './waiting-call.js';

const SHORTCUTS = {
  'j / k': 'Next, previous',
  a: 'Approve, with a comment',
  e: 'Edit the arguments',
  r: 'Reject',
  x: 'Select',
  '/': 'Search',
  '?': 'This list',
};

/** The item that was last open in each view, for whoever comes back to it. */
const lastOpen = new Map<string, Item>();

export function Inbox({ route: [first = 'approvals', id] }: PageProps): VNode {
  const queue = first as Queue;
  const { reviews } = useMe();
  const filters = currentFilters();
  const search = useSettled(filters.search);
  const view = queue + search;
  const list = usePages((page) => QUEUES[queue].list(search, page), view, true);
  const items = list.value ?? [];
  const opened = useLoad<Item | undefined>(
    async () => (id ? (queue === 'approvals' ? booth.approvals : booth.calls).get(id) : undefined),
    `${queue}/${id}`,
    true,
  );
  const current = opened.value ?? items.find((item) => item.id === id);
  if (opened.value) lastOpen.set(view, opened.value);

  // Each is kept as it was when ticked, so that one edited since is not approved unseen.
  const [ticked, setTicked] = useState<Approval[]>([]);
  const [showsKeys, setShowsKeys] = useState(false);
  const isTicked = (item: Item): boolean => ticked.some((other) => other.id === item.id);
  const tick = (item: Approval): void =>
    setTicked(isTicked(item) ? ticked.filter((other) => other.id !== item.id) : [...ticked, item]);

  const others = items.filter((item) => item.id !== id);
  const below = others.find((item) => !current || comesAfter(item, current));
  const above = others.findLast((item) => current && comesAfter(current, item));
  const next = below ?? (list.more ? undefined : above);
  const hrefOf = (item: Item): string => link(queue, item.id) + filters.search;
  const open = (item?: Item): unknown => item && mayLeave() && navigate(hrefOf(item));
  useShortcuts({
    j: () => open(below),
    k: () => open(above),
    x: reviews && current && 'call' in current && current.status === 'pending' && (() => tick(current)),
    '/': () => document.querySelector<HTMLElement>('.queue-filters input')?.focus(),
    '?': () => setShowsKeys(true),
  });

  // On the last row that was read, the one after it is not yet known.
  const isAtEnd = id !== undefined && items.at(-1)?.id === id;
  useEffect(() => {
    if (isAtEnd) list.more?.();
  }, [isAtEnd]);

  // The open item is named in the address, so a change in the list never puts another under the pointer.
  const left = lastOpen.get(view);
  const start = (left && (items.find((item) => !comesAfter(left, item)) ?? items.at(-1))) ?? items[0];
  useEffect(() => {
    if (!id && start && matchMedia('(width > 1000px)').matches) navigate(hrefOf(start), { replace: true });
  }, [id, start?.id, queue]);

  const waiting = useContext(WaitingContext);
  const tabs = QUEUE_NAMES.map((name) => ({
    label: QUEUES[name].label,
    href: link(name) + filters.search,
    isCurrent: name === queue,
    count: waiting && countInWords([waiting[name]]),
  }));
  // Once the open item has left the list, the row that took its place is kept in sight.
  const inSight = items.some((item) => item.id === id) ? id : current && next?.id;

  return (
    <div class={id ? 'inbox has-open' : 'inbox'}>
      <div class="queue">
        <div class="spread">
          <h1>Inbox</h1>
          <span class="wide-only">
            <Button tone="quiet" shortcut="?" onClick={() => setShowsKeys(true)}>
              Shortcuts
            </Button>
          </span>
        </div>
        <Tabs label="Queues" tabs={tabs} />
        <QueueFilters queue={queue} filters={filters} list={list} />
        <div class="queue-items">
          <Await loaded={list}>
            {() =>
              items.length === 0 && !list.more ? (
                <NothingWaits queue={queue} isFiltered={search !== ''} />
              ) : (
                <ul>
                  {items.map((item) => (
                    <QueueRow
                      key={item.id}
                      item={item}
                      href={hrefOf(item)}
                      isOpen={item.id === id}
                      isInSight={item.id === inSight}
                      isTicked={isTicked(item)}
                      onTick={reviews ? tick : undefined}
                    />
                  ))}
                </ul>
              )
            }
          </Await>
          {list.more && (
            <Button tone="quiet" onClick={list.more}>
              Show more
            </Button>
          )}
        </div>
        <DecideSeveral ticked={ticked} onTick={setTicked} all={items.filter((item) => 'call' in item)} />
      </div>
      <div class="reading">
        {id && (
          <a class="back" href={link(queue) + filters.search} data-returns>
            <Icon name="back" />
            Inbox
          </a>
        )}
        {id && (
          <Await loaded={opened}>
            {(item) =>
              item &&
              ('call' in item ? (
                <ApprovalView key={id} approval={item} next={next && hrefOf(next)} />
              ) : (
                <WaitingCall key={id} call={item} next={next && hrefOf(next)} />
              ))
            }
          </Await>
        )}
      </div>
      {showsKeys && (
        <Dialog title="Shortcuts" dismiss="Close" onClose={() => setShowsKeys(false)}>
          <dl class="values">
            {Object.entries(SHORTCUTS).map(([keys, action]) => (
              <div key={keys}>
                <dt>
                  <kbd>{keys}</kbd>
                </dt>
                <dd>{action}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </div>
  );
}

function NothingWaits({ queue, isFiltered }: { queue: Queue; isFiltered: boolean }): VNode {
  const { isAdmin } = useMe();
  if (isFiltered) return <Empty title="Nothing matches">Try fewer filters.</Empty>;
  return (
    <Empty title="Nothing is waiting">
      <p>{QUEUES[queue].empty}</p>
      {isAdmin && (
        <a class="button primary" href={link('start')}>
          New here? Get started
        </a>
      )}
    </Empty>
  );
}
