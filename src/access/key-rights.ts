// Which keys an admin may make and change: none that is wider than its own.
import { isDeepStrictEqual } from 'node:util';
import type { KeyInput } from '../contract/keys.js';
import type { Selector } from '../contract/policy.js';
import { invalidField } from '../contract/problem.js';
import { type Restrictions, showRestrictions } from '../tenants/restrictions.js';
import { actingFor, type Caller, isLimited } from './caller.js';
import { checkReachesAll, forbidden } from './rights.js';

/** The users of a key that this caller makes. */
export function usersOfNewKey(maker: Caller, { role, user_ids }: KeyInput): string[] | undefined {
  if (role === 'runner') checkReachesAll(maker, 'A runner registers tools, and so it');
  for (const userId of user_ids ?? []) actingFor(maker, userId);
  return user_ids ?? maker.userIds ?? undefined;
}

/** The `tools` and `rules` of a key, given its maker's and those that are asked for. */
export function restrictionsOfNewKey(makers: Restrictions, asked: Restrictions): Restrictions {
  const made = { tools: asked.tools ?? makers.tools, rules: asked.rules ?? makers.rules };
  const [outer, inner] = [showRestrictions(makers), showRestrictions(made)];
  if (!isWithin(inner.tools, outer.tools)) {
    throw forbidden(
      "Your key has `tools` of its own. Leave `tools` out, or use only your key's terms and keep its `!` terms.",
    );
  }
  // The first rule that matches decides, so one that came earlier could overrule the maker's.
  if (!isDeepStrictEqual(inner.rules.slice(0, outer.rules.length), outer.rules)) {
    throw forbidden("Your key has `rules` of its own. Leave `rules` out, or begin with your key's.");
  }
  return made;
}

/** An admin of all users can rewrite what the policy asks of any group, so no group is beyond it. */
export function checkMayGiveGroups(
  caller: Caller,
  key: { role: string; groups: string[] },
  given: string[] = [],
): void {
  if (!isLimited(caller) || (key.role !== 'admin' && key.role !== 'reviewer')) return;
  const foreign = given.find((group) => !key.groups.includes(group) && !caller.groups.includes(group));
  if (foreign === undefined) return;
  throw forbidden(
    `Your key is not in the group ${JSON.stringify(foreign)}, so it cannot put a key there. Use an admin key without \`user_ids\`.`,
  );
}

/**
 * When a key expires that this caller makes or renews, given the time that it asks for and the one that the key has.
 * An admin of all users could let itself in through the identity anyway, and must be able to rotate the only admin key.
 */
export function expiryFor(
  caller: Caller,
  own: Date | null,
  asked: Date | null,
  stored: Date | null = own,
): Date | null {
  if (!isLimited(caller) || own === null || stored === null) return asked;
  const latest = stored > own ? stored : own;
  return asked !== null && asked < latest ? asked : latest;
}

/** A key that confirms users speaks for them, which is the job of a backend that signs them in. */
export function checkMayConfirmUsers(role: string, confirmsUsers: boolean | undefined): void {
  if (confirmsUsers && role !== 'agent' && role !== 'admin')
    throw invalidField('/confirms_users', "Only an agent's or an admin's key can confirm users.");
}

export function checkMayChangeKey(caller: Caller, userIds: string[] | undefined): void {
  if (userIds === undefined) checkReachesAll(caller, 'That key');
  for (const userId of userIds ?? []) actingFor(caller, userId);
}

/** It compares terms and not tools, since the answer must hold for tools that are made later. */
function isWithin(inner: Selector, outer: Selector): boolean {
  if (outer === true || (inner !== true && inner.length === 0)) return true;
  if (inner === true || outer.length === 0) return false;
  const removes = (term: string): boolean => term.startsWith('!');
  // A selector that only removes starts from every tool.
  const added = (terms: string[]): string[] =>
    terms.every(removes) ? ['tool:*'] : terms.filter((term) => !removes(term));
  const allowed = new Set(added(outer));
  const kept = new Set(inner);
  return (
    (allowed.has('tool:*') || added(inner).every((term) => allowed.has(term))) &&
    outer.filter(removes).every((term) => kept.has(term))
  );
}
