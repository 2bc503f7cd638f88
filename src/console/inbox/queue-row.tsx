import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Approval } from '../../contract/approvals.js';
import { Ago, Text, TimeLeft } from '../ui/text.js';
import { inBrief } from '../ui/values.js';
import { allStillNeeded } from './asks.js';
import { formOf } from './question.js';
import type { Item } from './queues.js';
import { Summary } from './summary.js';
import { Flags } from './what-happens.js';

interface QueueRowProps {
  item: Item;
  href: string;
  isOpen: boolean;
  isInSight: boolean;
  isTicked: boolean;
  onTick?(approval: Approval): void;
}

export function QueueRow({ item, href, isOpen, isInSight, isTicked, onTick }: QueueRowProps): VNode {
  const [approval, call] = 'call' in item ? [item, item.call] : [undefined, item];
  const form = formOf(call);
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isInSight) row.current?.scrollIntoView({ block: 'nearest' });
  }, [isInSight]);
  const needsSeveral = approval?.asks.some(
    ({ quorum, groups, by }) => by === 'user' || quorum > 1 || groups.length > 0,
  );
  return (
    <li ref={row}>
      {approval && onTick && (
        <label>
          <input
            type="checkbox"
            aria-label={`Select ${call.tool}${call.user_id ? ` for ${call.user_id}` : ''}`}
            checked={isTicked}
            onChange={() => onTick(approval)}
          />
        </label>
      )}
      <a href={href} aria-current={isOpen}>
        <span class="spread">
          <strong class="clipped">
            <Text>{form ? (form.title ?? 'A question') : call.tool}</Text>
          </strong>
          <small>
            {approval ? (
              <TimeLeft until={approval.expires_at} isPaused={!!call.paused} />
            ) : (
              <Ago time={call.created_at} />
            )}
          </small>
        </span>
        {approval?.summary ? (
          <span class="clipped">
            <Summary approval={approval} />
          </span>
        ) : (
          <span class="clipped muted">
            <Text>{form?.text?.slice(0, 200) ?? inBrief(call.arguments)}</Text>
          </span>
        )}
        <span class="spread wraps">
          <small class="clipped">
            <Text>{call.user_id ? `For ${call.user_id} · ${call.subject}` : call.subject}</Text>
          </small>
          {approval && <Flags approval={approval} />}
        </span>
        {approval && needsSeveral && (
          <small class="clipped">
            <Text>{`Needs ${allStillNeeded(approval)}`}</Text>
          </small>
        )}
      </a>
    </li>
  );
}
