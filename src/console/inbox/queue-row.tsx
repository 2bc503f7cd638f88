import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Approval } from '../../contract/approvals.js';
import type { Call } from '../../contract/calls.js';
import { Badge } from '../ui/layout.js';
import { Ago, plainly, Text, TimeLeft } from '../ui/text.js';
import { formOf } from './question.js';

export function argumentsInBrief(call: Call): string {
  return Object.entries(call.arguments)
    .map(([name, value]) => `${name}: ${plainly(value)}`)
    .join(' · ');
}

interface QueueRowProps {
  item: Approval | Call;
  href: string;
  isOpen: boolean;
  isTicked: boolean;
  onTick(approval: Approval): void;
}

export function QueueRow({ item, href, isOpen, isTicked, onTick }: QueueRowProps): VNode {
  const [approval, call] = 'call' in item ? [item, item.call] : [undefined, item];
  const form = formOf(call);
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isOpen) row.current?.scrollIntoView({ block: 'nearest' });
  }, [isOpen]);
  return (
    <li ref={row}>
      {approval && (
        <label>
          <input
            type="checkbox"
            aria-label={`Select ${call.tool}`}
            checked={isTicked}
            onChange={() => onTick(approval)}
          />
        </label>
      )}
      <a href={href} aria-current={isOpen}>
        <span class="spread">
          <strong class="clipped">
            <Text>{form?.title ?? call.tool}</Text>
          </strong>
          <small>
            {approval ? <TimeLeft until={approval.expires_at} /> : <Ago time={call.created_at} />}
          </small>
        </span>
        <span class="clipped muted">
          <Text>{(form?.text ?? argumentsInBrief(call)).slice(0, 200)}</Text>
        </span>
        <span class="spread">
          <small class="clipped">
            <Text>{call.subject}</Text>
            {approval &&
              approval.required.quorum > 1 &&
              ` · ${approval.votes.length} of ${approval.required.quorum} votes`}
          </small>
          {approval && <Badge of={approval.risk} />}
        </span>
      </a>
    </li>
  );
}
