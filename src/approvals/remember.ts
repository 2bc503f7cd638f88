// Turns an approval into a grant. The vote stands whether or not one can be made.

import { type Caller, grantBounds } from '../access/caller.js';
import { mayDecide } from '../calls/ballots.js';
import type { CallRow } from '../calls/call-row.js';
import { grantable } from '../calls/gate/judge.js';
import { loadCall } from '../calls/read/stored-call.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Remembered } from '../contract/approvals.js';
import type { Remember } from '../contract/grants.js';
import { invalidField } from '../contract/problem.js';
import type { Database } from '../db/database.js';
import { type NewGrant, newGrant } from '../grants/grants.js';
import { firstGroups } from '../policy/timers.js';
import type { Ask } from '../policy/verdict.js';
import type { MemoryAccount } from '../runtime/memory.js';
import { asksOf } from './show.js';

export function checkRememberable(call: CallRow, { scope }: Remember): void {
  if (scope === 'subject' || call[`${scope}_id`] !== null) return;
  throw invalidField('/remember/scope', `The call has no ${scope}. Use the scope "subject".`);
}

export interface Remembering {
  grant?: NewGrant;
  /** What the reviewer is told. */
  remembered: Remembered;
}

/** The grant for the asks that this reviewer could have met alone, to be stored with the deciding vote. */
export async function remember(
  { catalog, memory }: { catalog: Catalog; memory: MemoryAccount },
  caller: Caller,
  call: CallRow,
  { terms, answered, isDecided }: { terms: Remember; answered: Ask[]; isDecided: boolean },
): Promise<Remembering> {
  const all = asksOf(call);
  // An escalation is about one call, and gives no say over later ones.
  const asks = answered.filter(
    (ask) => ask.grantable && mayDecide({ groups: firstGroups(ask) }, caller.groups),
  );
  if (asks.length === 0) {
    const why =
      'A grant lifts only an ask that you could meet alone and without an escalation, and that is not due to an error in a rule.';
    return { remembered: noGrant(why) };
  }
  if (!isDecided) return { remembered: noGrant('The call still needs other votes.') };
  const stored = await loadCall(catalog, caller.tenant, call, memory);
  const bounds = grantBounds(caller, call);
  const origin = { askIds: asks.map(({ id }) => id), callId: call.id, grantedBy: caller.subject, bounds };
  const grant = newGrant(grantable(stored.standing, stored), terms, origin);
  const within =
    terms.scope !== 'session' && bounds.session_id
      ? 'session'
      : terms.scope !== 'user' && bounds.user_id && 'user';
  const details = [
    asks.length < all.length &&
      `The grant lifts ${asks.length} of the ${all.length} asks, so such calls are still held.`,
    within && `The grant covers only this call's ${within}, since your own reach is limited.`,
  ];
  return { grant, remembered: { grant_id: grant.id, detail: details.filter(Boolean).join(' ') || null } };
}

/** A repeated approval makes no grant, or a retry could bring back one that was revoked. */
export async function rememberedBefore(db: Database, { tenant_id, id }: CallRow): Promise<Remembered> {
  const grant = await db.prisma.grant.findFirst({ where: { tenant_id, call_id: id } });
  return grant ? { grant_id: grant.id, detail: null } : noGrant('You had already approved this call.');
}

export function noGrant(why: string): Remembered {
  return { grant_id: null, detail: `No grant was made. ${why}` };
}
