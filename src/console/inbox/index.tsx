import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Approval } from '../../contract/approvals.js';
import type { Call } from '../../contract/calls.js';
import { booth } from '../api.js';
import { type Paged, useLoad, usePages } from '../loading.js';
import { link, navigate, type PageProps } from '../router.js';
import { useShortcuts } from '../shortcuts.js';
import { Dialog } from '../ui/dialog.js';
import { Button } from '../ui/fields.js';
import { Back, Facts, Tabs } from '../ui/layout.js';
import { Await, Empty } from '../ui/states.js';
import { ApprovalView } from './approval.js';
import { DecideSeveral } from './decide-several.js';
import { QueueRow } from './queue-row.js';
import { WaitingCall } from './waiting-call.js';

const QUEUES = {
  approvals: {
    label: 'Approvals',
    empty: 'Calls that policy holds for a person appear here as they arrive.',
  },
  questions: { label: 'Questions', empty: 'When an agent asks a person something, it appears here.' },
  unsettled: { label: 'To settle', empty: 'Calls that may or may not have taken effect appear here.' },
};
type Queue = keyof typeof QUEUES;

const SHORTCUTS = {
  'j / k': 'Next, previous',
  a: 'Approve, with a comment',
  e: 'Edit the arguments',
  r: 'Reject',
  x: 'Select',
  '?': 'This list',
};

export function Inbox({ route: [first = 'approvals', id] }: PageProps): VNode {
  const queue = first as Queue;
  const approvals = usePages((page) => booth.approvals.list({ order: 'expiring', ...page }), '', true);
  const lists: Record<Queue, Paged<Approval | Call>> = {
    approvals,
    questions: usePages(
      (page) => booth.calls.list({ status: ['awaiting_result'], answerer: 'person', ...page }),
      '',
      true,
    ),
    unsettled: usePages((page) => booth.calls.list({ status: ['outcome_unknown'], ...page }), '', true),
  };
  const list = lists[queue];
  const items = list.value ?? [];
  // Each is kept as it was when ticked, so that one edited since is not approved unseen.
  const [ticked, setTicked] = useState<Approval[]>([]);
  const [showsKeys, setShowsKeys] = useState(false);
  const isTicked = (item: { id: string }): boolean => ticked.some((other) => other.id === item.id);
  const tick = (item: Approval): void =>
    setTicked(isTicked(item) ? ticked.filter((other) => other.id !== item.id) : [...ticked, item]);

  const place = items.findIndex((item) => item.id === id);
  const next = items[place + 1] ?? items.find((item) => item.id !== id);
  const open = (item?: { id: string }): void => item && navigate(link(queue, item.id));
  const current = approvals.value?.find((item) => item.id === id);
  useShortcuts({
    j: () => open(items[place + 1]),
    k: () => open(items[Math.max(0, place - 1)]),
    x: current && (() => tick(current)),
    '?': () => setShowsKeys(true),
  });

  // The open item is named in the address, so a change in the list never puts another under the pointer.
  const firstId = items[0]?.id;
  useEffect(() => {
    if (!id && firstId && matchMedia('(width > 1000px)').matches)
      navigate(link(queue, firstId), { replace: true });
  }, [id, firstId, queue]);

  const tabs = (Object.keys(QUEUES) as Queue[]).map((name) => {
    const { value, more } = lists[name];
    const count = value?.length ? `${value.length}${more ? '+' : ''}` : undefined;
    return { label: QUEUES[name].label, href: link(name), isCurrent: name === queue, count };
  });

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
        <div class="queue-items">
          <Await loaded={list}>
            {() =>
              items.length === 0 ? (
                <Empty title="Nothing is waiting">{QUEUES[queue].empty}</Empty>
              ) : (
                <ul>
                  {items.map((item) => (
                    <QueueRow
                      key={item.id}
                      item={item}
                      href={link(queue, item.id)}
                      isOpen={item.id === id}
                      isTicked={isTicked(item)}
                      onTick={tick}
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
        <DecideSeveral ticked={ticked} onTick={setTicked} all={approvals.value ?? []} />
      </div>
      <div class="reading">
        {id && <Back to={link(queue)}>Inbox</Back>}
        {id && <OpenItem key={queue + id} queue={queue} id={id} next={next && link(queue, next.id)} />}
      </div>
      {showsKeys && (
        <Dialog title="Shortcuts" dismiss="Close" onClose={() => setShowsKeys(false)}>
          <Facts of={SHORTCUTS} />
        </Dialog>
      )}
    </div>
  );
}

function OpenItem({ queue, id, next }: { queue: Queue; id: string; next?: string }): VNode {
  const loaded = useLoad<Approval | Call>(
    () => (queue === 'approvals' ? booth.approvals.get(id) : booth.calls.get(id)),
    id,
    true,
  );
  return (
    <Await loaded={loaded}>
      {(item) =>
        'call' in item ? <ApprovalView approval={item} next={next} /> : <WaitingCall call={item} />
      }
    </Await>
  );
}
