import type { Rule } from '../contract/policy.js';
import { invalidField } from '../contract/problem.js';
import { TimeSlice } from '../runtime/time-slice.js';
import { Failure } from './cel/value.js';
import { compileCondition } from './condition.js';
import { checkExpression, type Declared } from './declared.js';
import { isGlob } from './glob.js';
import { normalizeSelector, type Vocabulary } from './selector.js';

/** Every call meets every rule, so one list has a size. */
const LARGEST_LIST = 65_536;
const GLOB_SIZE = 32;
const REVIEWERS_TERMS = ['quorum', 'groups', 'escalate', 'allow_self'] as const;

/**
 * Checks a list of rules, and gives it back as it is stored. `pointer` names the list in the request. Only the
 * tenant's list comes with `declared`.
 */
export function normalizeRules(
  rules: Rule[],
  vocabulary: Vocabulary,
  pointer: string,
  declared?: Declared,
): Rule[] {
  const names = new Set<string>();
  let size = 0;
  return rules.map((written, index) => {
    const rule = { ...written };
    const refuse = (field: string, detail: string): Error =>
      invalidField(
        `${pointer}/${index}${field}`,
        `Rule ${JSON.stringify(rule.name)}: ${detail}`,
        'invalid_rule',
      );

    if (names.has(rule.name)) throw refuse('/name', 'an earlier rule has this name. Give each its own.');
    names.add(rule.name);
    if (rule.approval && rule.effect !== 'ask') {
      throw refuse('/approval', 'only a rule whose effect is "ask" takes approval terms.');
    }
    const terms = rule.approval ?? {};
    if (terms.allow_self !== undefined && !declared)
      throw refuse('/approval/allow_self', "only a rule of the tenant's policy can say this.");
    const forReviewers = REVIEWERS_TERMS.find((term) => terms[term] !== undefined);
    if (terms.by === 'user' && forReviewers) {
      throw refuse(
        `/approval/${forReviewers}`,
        'the user alone confirms an ask with by: user. Leave this out.',
      );
    }
    if (rule.tools !== undefined) {
      const place = { pointer: `${pointer}/${index}/tools`, inRule: true };
      rule.tools = normalizeSelector(rule.tools, vocabulary, place);
      for (const term of rule.tools === true ? [] : rule.tools) size += isGlob(term) ? GLOB_SIZE : 1;
    }
    if (rule.when !== undefined) {
      const condition = checkExpression(rule.when, declared);
      if (condition instanceof Failure) throw refuse('/when', condition.message);
      size += Math.max(rule.when.length, condition.size);
    }
    if (size > LARGEST_LIST) {
      throw refuse(
        '',
        `the conditions and selectors up to here exceed ${LARGEST_LIST} characters and terms. Merge or shorten rules.`,
      );
    }
    return rule;
  });
}

const alreadyCompiled = new WeakSet<Rule[]>();

/**
 * Fills the cache of conditions ahead of `normalizeRules` and `evaluate`, which cannot pause:
 * parsing a long list at one go would hold up other requests.
 */
export async function precompileRules(holders: readonly { rules?: Rule[] }[]): Promise<void> {
  for (const { rules } of holders) {
    if (!rules || alreadyCompiled.has(rules)) continue;
    const slice = new TimeSlice();
    let characters = 0;
    for (const { when } of rules) {
      if (when === undefined) continue;
      characters += when.length;
      if (characters > LARGEST_LIST || compileCondition(when) instanceof Failure) break;
      if (slice.isOver) await slice.next();
    }
    alreadyCompiled.add(rules);
  }
}
