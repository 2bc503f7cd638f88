import type { Caller } from '../../access/caller.js';
import { checkMayActAsAnyKey, checkMayTryPolicy } from '../../access/rights.js';
import type { Role } from '../../contract/keys.js';
import type { ExplainInput, Explanation } from '../../contract/policy-trials.js';
import { notFound, Problem } from '../../contract/problem.js';
import type { JsonObject, JsonValue } from '../../json/index.js';
import { afterBudgets, hasRoom } from '../../policy/charges.js';
import { checkDeclared, givenFacts, givenMarks } from '../../policy/given.js';
import type { Knowledge } from '../../policy/verdict.js';
import { type Standing, type StandingParts, standingOfCaller } from '../standing.js';
import { checkDraft } from './draft.js';
import { judge } from './judge.js';
import { findAndPrepare, type Prepared, problemOfFault } from './prepare.js';
import type { Rulebook } from './rulebook.js';

/** What the gate would do with a call now, and why. Nothing is looked up, stored, run or spent. */
export async function explain(
  { rulebook: stored, sessions, memory }: StandingParts & { rulebook: Rulebook },
  asker: Caller,
  input: ExplainInput,
): Promise<Explanation> {
  if (input.policy || input.facts || input.marks) checkMayTryPolicy(asker);
  const draft = input.policy && (await checkDraft(stored, asker.tenant, input.policy, '/policy'));
  const rulebook = draft ? stored.under(draft) : stored;
  const caller = input.key_id === undefined ? asker : await holderOfKey(rulebook, asker, input.key_id);
  const standing = await standingOfCaller({ sessions, memory }, caller, input, { byModel: false });
  const sent = input.arguments as JsonValue | undefined;
  const prepared = await findAndPrepare(rulebook, memory, standing, input.tool, sent);
  const known = 'error' in prepared ? {} : await givenKnowledge(rulebook, standing, prepared, input);
  const judged = await judge(rulebook, standing, Object.assign(prepared, known));
  if ('error' in judged)
    throw (
      problemOfFault(judged.error, judged.tool !== undefined) ?? new Problem('conflict', judged.error.message)
    );
  const counts = await rulebook.counts(caller.tenant, judged.verdict.charges);
  const { decision, layers, asks, charges, watched } = afterBudgets(judged.verdict, counts);
  return {
    decision,
    arguments: judged.arguments,
    layers,
    asks: asks.map(({ decision, quorum, groups, by, expiresIn }) => ({
      ...decision,
      quorum,
      groups,
      by,
      expires_in: expiresIn,
    })),
    budgets: charges.map((charge) => ({
      description: charge.description,
      has_room: hasRoom(charge, counts),
    })),
    watched,
    missing_facts: known.facts?.failed ?? [],
  };
}

/** Without given marks, the session's own are read. */
async function givenKnowledge(
  rulebook: Rulebook,
  { tenant, context, session, subject, userId }: Standing,
  { tool, arguments: args }: Prepared,
  input: ExplainInput,
): Promise<Knowledge> {
  const policy = await rulebook.policy(tenant);
  checkDeclared('facts', input.facts, policy.facts);
  checkDeclared('marks', input.marks, policy.marks);
  const variables = { tool, args, context, session, subject, userId, now: new Date() };
  return {
    facts: await givenFacts(await rulebook.factsFor(tenant, tool), variables, input.facts as JsonObject),
    marks: input.marks && givenMarks(policy.marks, input.marks as JsonObject),
  };
}

async function holderOfKey(rulebook: Rulebook, asker: Caller, keyId: string): Promise<Caller> {
  checkMayActAsAnyKey(asker);
  const key = await rulebook.key(asker.tenant, keyId);
  if (!key) throw notFound('key', keyId);
  const { subject, groups, userIds } = key;
  return { ...asker, role: key.role as Role, subject, groups, userIds, keyId };
}
