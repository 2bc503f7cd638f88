import type { Decision, Effect, Policy, Preset, Risk, Watched } from '../contract/policy.js';
import { askFor } from './asks.js';
import { convertAhead, type Failure } from './cel/value.js';
import { chargesFor } from './charges.js';
import {
  type Bindings,
  bind,
  type Condition,
  compileCondition,
  factsMissingFrom,
  namesRead,
  type Variables,
  withoutFacts,
} from './condition.js';
import { type Finding, findings, ruleDigest, type Trial, watchersOf } from './rule-list.js';
import { precompileRules } from './rules.js';
import { selects } from './selector.js';
import { unevaluatedReason } from './unevaluated.js';
import type { Ask, Layer, LayerVerdict, Question, ToolFacts, Toolsets, Verdict } from './verdict.js';

const PRESET_ASKS: Record<Preset, readonly Risk[]> = {
  paranoid: ['safe', 'caution', 'dangerous'],
  balanced: ['caution', 'dangerous'],
  trusting: ['dangerous'],
  unrestricted: [],
};

/** A catalog asks about thousands of tools. Running out of steps only leaves a tool in it. */
const STEPS_PER_LISTED_TOOL = 2000;

/** What one source says about a call. */
interface Opinion {
  verdict: LayerVerdict;
  asks: Ask[];
  found?: Finding[];
}

type AnyLayer = Omit<Layer, 'source'> & { source: string };

/** `evaluate` cannot pause, so what could take it long is done first, in time slices. */
export async function prepareToEvaluate(
  policy: Policy,
  { layers, args, context, facts, marks }: Question,
): Promise<void> {
  const holders = [policy, ...layers];
  await precompileRules(holders);
  const readsValues =
    policy.budgets?.length || holders.some(({ rules }) => rules?.some(({ when }) => when !== undefined));
  if (!readsValues) return;
  const named = [facts, marks].flatMap((some) => (some ? Object.values(some.values) : []));
  await convertAhead([args, context, ...named]);
}

/** The strictest opinion decides, and every ask must be met. Budgets and grants are the caller's to apply. */
export function evaluate(policy: Policy, question: Question): Verdict {
  const { tool } = question;
  const trial = trialOf(question, question.toolsets);
  const tenant = layerOpinion(policy, { source: 'tenant', rules: policy.rules }, trial, question);
  const beneath = question.facts ? beneathTenant(trial) : trial;
  const lower = question.layers.map((layer) => layerOpinion(policy, layer, beneath, question));
  const defaults =
    tenant.verdict.effect === null ? [presetOpinion(policy, tool), costOpinion(policy, tool)] : [];
  const opinions = [tenant, toolOpinion(policy, tool), ...lower, ...defaults];
  const layers = opinions.map(({ verdict }) => verdict);
  const failedIn = ({ found = [] }: Opinion): (Condition | Failure)[] =>
    found.flatMap(({ failure, condition }) => (failure !== null && condition ? [condition] : []));
  const missing = missingFrom(failedIn(tenant), question);
  missing.missingMarks.push(...missingFrom(lower.flatMap(failedIn), question).missingMarks);
  const watched = watchedOf(policy, question, [tenant, ...lower]);

  const [first, second] = layers.filter(({ effect }) => effect === 'deny');
  // A denial that holds whatever the missing facts are comes before one that they may have caused.
  const denial = first === tenant.verdict && missing.missingFacts.length > 0 ? (second ?? first) : first;
  if (denial)
    return { decision: { ...denial, effect: 'deny' }, asks: [], charges: [], layers, watched, ...missing };
  const asks = opinions.flatMap((opinion) => opinion.asks);
  const allowing = (defaults[0] ?? tenant).verdict;
  const decision = asks[0]?.decision ?? {
    source: allowing.source,
    effect: 'allow',
    rule: allowing.rule,
    reason: allowing.reason,
  };
  const charges = chargesFor(policy, question, trial);
  for (const { failed } of charges) {
    if (!failed) continue;
    const { missingFacts, missingMarks } = missingFrom(
      failed.map((text) => compileCondition(text)),
      question,
    );
    missing.missingFacts.push(...missingFacts);
    missing.missingMarks.push(...missingMarks);
  }
  return { decision, asks, charges, layers, watched, ...missing };
}

function missingFrom(
  failed: (Condition | Failure)[],
  { facts, marks }: Question,
): Pick<Verdict, 'missingFacts' | 'missingMarks'> {
  return {
    missingFacts: failed.flatMap((condition) => factsMissingFrom(condition, facts)),
    missingMarks: failed
      .flatMap((condition) => namesRead(condition, 'marks'))
      .filter((name) => marks?.failed.includes(name)),
  };
}

/** Watching rules have steps of their own, so that they cannot make another rule run out. */
function watchedOf(policy: Policy, question: Question, opinions: Opinion[]): Watched[] {
  const trial = trialOf(question, question.toolsets);
  const beneath = beneathTenant(trial);
  return [policy, ...question.layers].flatMap(({ rules }, index) => {
    const found = opinions[index]?.found;
    if (!rules || !found) return [];
    return watchersOf(rules, found, index === 0 ? trial : beneath).map(({ rule, failure }) => ({
      rule: rule.name,
      effect: failure !== null && rule.effect === 'allow' ? 'ask' : rule.effect,
    }));
  });
}

/** False when every call of the tool would be denied. The more that is `known`, the more rules can tell. */
export function couldRun(
  policy: Policy,
  tool: ToolFacts,
  layers: readonly Layer[],
  toolsets: Toolsets,
  known: Omit<Variables, 'tool'> = {},
): boolean {
  if (!tool.enabled || tool.risk === 'blocked') return false;
  const trial = trialOf({ ...known, tool }, toolsets, STEPS_PER_LISTED_TOOL);
  // Here a failure means that the rule depends on what is unknown, so it may or may not match.
  const letsThrough = ({ tools = true, rules }: Omit<Layer, 'source'>): boolean => {
    if (!selects(tools, tool, toolsets)) return false;
    const found = rules ? findings(rules, trial) : [];
    return found.at(-1)?.failure !== null || found.some(({ rule }) => rule.effect !== 'deny');
  };
  return letsThrough({ rules: policy.rules }) && layers.every(letsThrough);
}

function trialOf(variables: Variables & { tool: ToolFacts }, toolsets: Toolsets, mostSteps?: number): Trial {
  let bindings: Bindings | undefined;
  return { tool: variables.tool, toolsets, bindings: () => (bindings ??= bind(variables, mostSteps)) };
}

/** The trial as the layers beneath the tenant's get it. */
function beneathTenant(trial: Trial): Trial {
  let bindings: Bindings | undefined;
  return { ...trial, bindings: () => (bindings ??= withoutFacts(trial.bindings())) };
}

function layerOpinion(
  policy: Policy,
  { source, tools = true, rules }: AnyLayer,
  trial: Trial,
  { userId }: Question,
): Opinion {
  if (!selects(tools, trial.tool, trial.toolsets)) {
    return says(source, 'deny', `${trial.tool.name} is not among the tools that this ${source} may use.`);
  }
  const found = rules ? findings(rules, trial) : [];
  const denials = found.filter(({ rule }) => rule.effect === 'deny');
  // A rule that matches comes before those that failed. Of those the first speaks, as it would have.
  const denial = denials.find(({ failure }) => failure === null) ?? denials[0];
  if (denial) return { verdict: ruleDecision(source, 'deny', denial), asks: [], found };
  const asks = found
    .filter(({ rule, failure }) => rule.effect === 'ask' || failure !== null)
    .map((finding) => {
      const decision = ruleDecision(source, 'ask', finding);
      const ask = askFor(policy, decision, ruleDigest(finding.rule), finding.rule.approval);
      return finding.failure === null ? ask : { ...ask, id: `${ask.id}:failed`, grantable: false };
    });
  const unmeetable = userId === null && asks.find(({ by }) => by === 'user');
  if (unmeetable) {
    const reason = 'Its user must confirm this call, and it has no user_id.';
    return { verdict: { ...unmeetable.decision, effect: 'deny', reason }, asks: [], found };
  }
  if (asks[0]) return { verdict: asks[0].decision, asks, found };
  if (found[0]) return { verdict: ruleDecision(source, 'allow', found[0]), asks, found };
  return { ...says(source, null, rules?.length ? 'No rule matches.' : 'It has no rules.'), found };
}

function ruleDecision(source: string, effect: Effect, { rule, failure }: Finding): Decision {
  const named = `The ${source}'s rule ${JSON.stringify(rule.name)}`;
  const reason = failure === null ? (rule.reason ?? `${named} matches.`) : unevaluatedReason(named, failure);
  return { effect, source, rule: rule.name, reason };
}

function toolOpinion(policy: Policy, tool: ToolFacts): Opinion {
  if (!tool.enabled) return says('tool', 'deny', `${tool.name} is disabled.`);
  if (tool.risk === 'blocked') return says('tool', 'deny', `${tool.name} is blocked.`);
  if (tool.require_approval) return holds(policy, 'tool', `${tool.name} requires approval.`);
  return says('tool', null, 'The tool does not require approval.');
}

function presetOpinion(policy: Policy, { risk }: ToolFacts): Opinion {
  const { preset } = policy;
  if (risk === 'blocked') return says('preset', null, 'No preset applies to blocked tools.');
  return PRESET_ASKS[preset].includes(risk)
    ? holds(policy, 'preset', `The ${preset} preset asks before tools whose risk is ${risk}.`)
    : says('preset', 'allow', `The ${preset} preset allows tools whose risk is ${risk}.`);
}

function costOpinion(policy: Policy, tool: ToolFacts): Opinion {
  if (tool.cost_tier === 'expensive') return holds(policy, 'cost', `${tool.name} is expensive.`);
  return (tool.cost_usd ?? 0) > policy.ask_above_usd
    ? holds(policy, 'cost', `A call costs about $${tool.cost_usd}, which is above $${policy.ask_above_usd}.`)
    : says('cost', null, 'The cost is within the limit.');
}

function says(source: string, effect: Effect | null, reason: string): Opinion {
  return { verdict: { effect, source, rule: null, reason }, asks: [] };
}

function holds(policy: Policy, source: string, reason: string): Opinion {
  const decision: Decision = { effect: 'ask', source, rule: null, reason };
  return { verdict: decision, asks: [askFor(policy, decision, '')] };
}
