import { expect, test } from 'vitest';
import { check } from '../../bench/chaos/check.js';
import type { History } from '../../bench/chaos/history.js';

/** One refund that was approved, sent once and completed. */
function soundHistory(): History {
  const args = { ticket: 't', cents: 5 };
  return {
    errands: [
      {
        kind: 'approve',
        arguments: args,
        callId: 'c',
        status: 'completed',
        startedAt: 10,
        approvedAt: 11,
        endedAt: 13,
      },
    ],
    calls: [
      { id: 'c', parent_id: null, ticket: 't', status: 'completed', result: '{"ticket":"t"}', audited: true },
    ],
    deliveries: [{ arguments: { ...args }, at: 12 }],
    faults: [],
    audit: { ok: true, unsealed: 0 },
  };
}

function endAs(history: History, status: string, fault?: object) {
  history.errands[0].status = status;
  history.calls[0].status = status;
  if (fault) history.faults.push({ name: 'kill', from: 12, to: 20, interruptsWork: true, ...fault });
}

const CASES: [string, string[], (history: History) => unknown][] = [
  ['a sound run', [], () => {}],
  ['an unknown outcome during a crash', [], (h) => endAs(h, 'outcome_unknown', {})],
  ['an unknown outcome before any crash', ['untouched'], (h) => endAs(h, 'outcome_unknown', { from: 14 })],
  [
    'an unknown outcome as Redis stops',
    ['untouched'],
    (h) => endAs(h, 'outcome_unknown', { interruptsWork: false }),
  ],
  ['a failure that reached the target', ['truth'], (h) => endAs(h, 'failed', {})],
  ['a call that stays queued', ['stuck'], (h) => endAs(h, 'queued', {})],
  ['a missing call', ['lost'], (h) => h.calls.pop()],
  ['a doubled call', ['lost'], (h) => h.calls.push({ ...h.calls[0], id: 'd' })],
  ['a second request', ['second-send'], (h) => h.deliveries.push(h.deliveries[0])],
  ['a completion with no request', ['truth'], (h) => h.deliveries.pop()],
  ["another call's result", ['truth'], (h) => Object.assign(h.calls[0], { result: '{"ticket":"u"}' })],
  ['a final status that changed', ['truth'], (h) => Object.assign(h.errands[0], { status: 'failed' })],
  ['a request before the approval', ['unapproved'], (h) => Object.assign(h.deliveries[0], { at: 10.5 })],
  ['other arguments', ['arguments'], (h) => Object.assign(h.deliveries[0].arguments, { cents: 6 })],
  [
    'a request nobody asked for',
    ['arguments'],
    (h) => h.deliveries.push({ arguments: { ticket: 'u', cents: 1 }, at: 1 }),
  ],
  ['a broken chain', ['audit'], (h) => Object.assign(h.audit, { ok: false })],
  ['a missing event', ['audit'], (h) => Object.assign(h.calls[0], { audited: false })],
];

test.each(CASES)('the chaos checker, given %s, finds %j', (_name, rules, alter) => {
  const history = soundHistory();
  alter(history);
  expect(check(history).map((violation) => violation.rule)).toEqual(rules);
});
