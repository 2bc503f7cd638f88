// What a trial of a policy knows. It looks nothing up, so facts and marks are given to it.
import { LIMITS } from '../contract/limits.js';
import type { Mark } from '../contract/marks.js';
import { didYouMean } from '../contract/nearest.js';
import { invalidField } from '../contract/problem.js';
import { getOwn, type JsonObject, pointerTo } from '../json/index.js';
import { convertAhead } from './cel/value.js';
import type { Variables } from './condition.js';
import { lookUpsOf, type PlannedFact } from './facts.js';
import type { NamedValues } from './verdict.js';

/** A name that the policy does not declare is a slip, which would otherwise change the trial unnoticed. */
export function checkDeclared(
  field: 'facts' | 'marks',
  given: object = {},
  declared: readonly { name: string }[] = [],
): void {
  const names = declared.map(({ name }) => name);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown === undefined) return;
  const detail = `It is not among the policy's \`${field}\`.${didYouMean(unknown, names)}`;
  throw invalidField(pointerTo(`/${field}`, unknown), detail);
}

/** A fact that its `when` skips is absent, as at the gate. Any other that is not given has `failed`. */
export async function givenFacts(
  wanted: PlannedFact[],
  variables: Variables,
  given: JsonObject = {},
): Promise<NamedValues> {
  if (wanted.length > 0) await convertAhead([variables.args, variables.context, ...Object.values(given)]);
  const facts: NamedValues = { values: {}, failed: [] };
  for (const fact of wanted) {
    if (lookUpsOf(fact, { ...variables, facts }, LIMITS.lookUps) === null) continue;
    const value = getOwn(given, fact.name);
    if (value === undefined) facts.failed.push(fact.name);
    else facts.values[fact.name] = value;
  }
  return facts;
}

/** A mark that is not given is empty, as in a new session. */
export function givenMarks(declared: readonly Mark[] = [], given: JsonObject = {}): NamedValues {
  return {
    values: Object.fromEntries(declared.map(({ name }) => [name, getOwn(given, name) ?? []])),
    failed: [],
  };
}
