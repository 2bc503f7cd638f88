import { isDeepStrictEqual } from 'node:util';
import type { Delivery, Errand, FaultRecord, History, Kind, StoredCall } from './history.js';

export const RULES = {
  lost: 'No accepted call is lost or doubled',
  stuck: 'Every call reaches a final status',
  untouched: 'Every call that no fault touched ends as it should',
  unapproved: 'Nothing runs unapproved',
  arguments: 'Nothing runs with other arguments',
  'second-send': 'No call that is not idempotent is sent twice',
  truth: 'Each status and result agrees with the client and the target',
  audit: 'The audit chain is valid and complete',
} as const;

export interface Violation {
  rule: keyof typeof RULES;
  detail: string;
}

const OPEN = ['pending_approval', 'queued', 'running', 'awaiting_result'];
const GATED: Kind[] = ['approve', 'edit', 'reject', 'agent'];

export function wasTouched(
  { startedAt, endedAt = Number.POSITIVE_INFINITY }: Errand,
  faults: FaultRecord[],
): boolean {
  return faults.some(({ from, to, interruptsWork }) => interruptsWork && from <= endedAt && startedAt <= to);
}

export function check({ errands, calls, deliveries, faults, audit }: History): Violation[] {
  const callsOf = groupBy(calls, (call) => call.ticket);
  const deliveriesOf = groupBy(deliveries, (delivery) => delivery.arguments.ticket);
  const violations = errands.flatMap((errand) => {
    const { ticket } = errand.arguments;
    const [stored, sent] = [callsOf.get(ticket) ?? [], deliveriesOf.get(ticket) ?? []];
    deliveriesOf.delete(ticket);
    const found = [
      ...checkCalls(errand, stored, sent, wasTouched(errand, faults)),
      ...checkDeliveries(errand, sent),
    ];
    return found.map(([rule, detail]) => ({
      rule,
      detail: `${errand.kind} ${ticket} (${errand.callId}): ${detail}`,
    }));
  });
  for (const ticket of deliveriesOf.keys())
    violations.push({ rule: 'arguments', detail: `Nobody asked for ${ticket}` });
  if (!audit.ok || audit.unsealed > 0) violations.push({ rule: 'audit', detail: JSON.stringify(audit) });
  return violations;
}

type Finding = [Violation['rule'], string];

function* checkCalls(
  errand: Errand,
  stored: StoredCall[],
  sent: Delivery[],
  touched: boolean,
): Generator<Finding> {
  const roots = stored.filter((call) => call.parent_id === null);
  const [root] = roots;
  if (!root || roots.length > 1 || root.id !== errand.callId) {
    return yield ['lost', `${roots.length} stored calls. ${errand.trouble ?? ''}`];
  }
  for (const call of stored) {
    if (OPEN.includes(call.status))
      return yield ['stuck', `${call.id} is ${call.status}. ${errand.trouble ?? ''}`];
    if (!call.audited) yield ['audit', `no event says that ${call.id} is ${call.status}`];
  }
  if (errand.trouble) return yield ['truth', errand.trouble];

  // An agent's side effect is its child's.
  const acting = errand.kind === 'agent' ? stored.find((call) => call !== root) : root;
  const expected = errand.kind === 'reject' ? 'rejected' : 'completed';
  if (!touched && (root.status !== expected || acting?.status !== expected)) {
    yield ['untouched', `it is ${stored.map((call) => call.status).join(', ')}`];
  }
  if (errand.status !== root.status && errand.status !== 'outcome_unknown') {
    yield ['truth', `the client saw ${errand.status}, but it is ${root.status}`];
  }
  if (acting?.status === 'completed') {
    if (sent.length === 0 && errand.kind !== 'client')
      yield ['truth', 'it completed, but never reached the target'];
    if (!acting.result?.includes(`"${errand.arguments.ticket}"`))
      yield ['truth', `its result is ${acting.result}`];
  } else if (acting?.status !== 'outcome_unknown' && sent.length > 0 && errand.kind !== 'lookup') {
    yield ['truth', `it reached the target, but is ${acting?.status}`];
  }
}

function* checkDeliveries(errand: Errand, sent: Delivery[]): Generator<Finding> {
  if (sent.length > 1 && errand.kind !== 'lookup') yield ['second-send', `${sent.length} requests`];
  for (const delivery of sent) {
    const approved = errand.approvedAt !== undefined && errand.approvedAt <= delivery.at;
    if (GATED.includes(errand.kind) && !approved)
      yield ['unapproved', 'it reached the target with no approval'];
    if (!isDeepStrictEqual(delivery.arguments, errand.arguments)) {
      yield [
        'arguments',
        `${JSON.stringify(delivery.arguments)} instead of ${JSON.stringify(errand.arguments)}`,
      ];
    }
  }
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}
