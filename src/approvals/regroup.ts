// A call keeps the groups that it was held with, unless nobody is in them: a misspelt one would hold it until it expires.
import { groupsOfReviewers } from '../access/identity/reviewer-groups.js';
import { weigh } from '../calls/gate/judge.js';
import type { Rulebook } from '../calls/gate/rulebook.js';
import type { StoredCall } from '../calls/read/stored-call.js';
import { storedFacts } from '../calls/read/stored-facts.js';
import { REGROUP } from '../calls/transitions/approval.js';
import { asRead } from '../calls/transitions/endings.js';
import type { Transitions } from '../calls/transitions/transition.js';
import type { Database } from '../db/database.js';
import { stringifyJson } from '../json/index.js';
import { regrouped } from '../policy/timers.js';
import type { Ask } from '../policy/verdict.js';
import { asksOf } from './show.js';

export interface RegroupParts {
  db: Database;
  rulebook: Rulebook;
  transitions: Transitions;
}

/** Escalates each ask that no key can meet to the groups that the policy names for it today. */
export async function regroup({ db, rulebook, transitions }: RegroupParts, call: StoredCall): Promise<void> {
  const { row, standing, tool } = call;
  const held = asksOf(row);
  if (held.every(({ groups }) => groups.length === 0)) return;
  const known = await groupsOfReviewers(db, standing.tenant);
  if (!known) return;
  const isStuck = ({ groups }: Ask): boolean => groups.length > 0 && !groups.some((one) => known.has(one));
  if (!held.some(isStuck)) return;

  const facts = await storedFacts(row, await rulebook.factsFor(standing.tenant, tool));
  const verdict = await weigh(rulebook, standing, { tool, arguments: call.arguments, facts });
  const today = [...verdict.asks, ...verdict.charges.flatMap((charge) => charge.whenSpent().asks)];
  const asks = held.map((ask) => (isStuck(ask) && regrouped(ask, held, today)) || ask);
  const changed = asks.filter((ask) => !held.includes(ask));
  if (changed.length === 0) return;
  await transitions.apply(REGROUP, {
    ...asRead(row),
    events: ['approval.escalated'],
    detail: { groups: [...new Set(changed.flatMap(({ escalatedTo = [] }) => escalatedTo))] },
    revision: row.revision,
    asks: stringifyJson(asks),
  });
}
