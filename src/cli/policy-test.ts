// `toolbooth policy test`: judges the cases in some files under the policy in them, with no server.

import { fillFixed, withFixed } from '../catalog/fixed.js';
import { CallFailure } from '../contract/call-error.js';
import { checkShape } from '../contract/check/index.js';
import { didYouMean } from '../contract/nearest.js';
import type { Decision, Policy, PolicyInput, Selector, Watched } from '../contract/policy.js';
import { PolicyTest } from '../contract/policy-trials.js';
import { invalidField } from '../contract/problem.js';
import type { InternalConfig } from '../contract/tool-configs/internal.js';
import type { ToolInput } from '../contract/tools.js';
import type { ToolsetInput } from '../contract/toolsets.js';
import type { JsonObject, JsonValue } from '../json/index.js';
import { alwaysAsking } from '../policy/asks.js';
import { afterBudgets } from '../policy/charges.js';
import { evaluate } from '../policy/evaluate.js';
import { factsFor } from '../policy/facts.js';
import { checkDeclared, givenFacts, givenMarks } from '../policy/given.js';
import { DEFAULT_POLICY, normalizePolicy } from '../policy/policy.js';
import { normalizeSelector } from '../policy/selector.js';
import { checkSources, type Source } from '../policy/sources.js';
import { isUnevaluated } from '../policy/unevaluated.js';
import type { ToolFacts, Toolsets } from '../policy/verdict.js';
import { warningsOn } from '../policy/warnings.js';
import { prepareArguments } from '../schema/index.js';
import { type Entry, readEntries } from './apply/entries.js';
import { type Fault, Faults, gather, located } from './apply/faults.js';
import { IMPORT, POLICY, POLICY_TEST, TOOL, TOOLSET } from './apply/kinds.js';
import { placeWarning } from './apply/policy-warnings.js';
import { Variables } from './apply/variables.js';
import { asConfigured, vocabularyOf } from './apply/vocabulary.js';

export interface TestReport {
  cases: CaseReport[];
  warnings: string[];
}

export interface CaseReport extends Pick<PolicyTest, 'name' | 'expect'> {
  file: string;
  line: number;
  passed: boolean;
  decision: Decision;
  watched: Watched[];
  /** What the policy has for the call, and the case does not give. */
  missing_facts: string[];
}

type FileTool = ToolFacts & Source & { inputSchema: JsonObject; fixed?: JsonObject; alwaysAsks?: boolean };

interface Files {
  policy: Policy;
  tools: Map<string, FileTool>;
  toolsets: Toolsets;
}

export async function testPolicy(paths: string[], values?: Map<string, string>): Promise<TestReport> {
  const faults: Fault[] = [];
  const entries = await readEntries(paths, faults, { withTests: true, variables: new Variables(values) });
  const each = <Value>(
    kind: Entry['kind'],
    read: (entry: Entry) => Value | Promise<Value>,
  ): Promise<Value[]> =>
    gather(
      faults,
      entries.filter((entry) => entry.kind === kind),
      (entry) => located(entry, async () => [await read(entry)]),
    );
  const stopAtFaults = (): void => {
    if (faults.length > 0) throw new Faults(faults, 'The tests could not be run.');
  };

  const checked = (tool: JsonObject): Promise<FileTool> => toolOf(checkShape(TOOL.shape, tool) as ToolInput);
  const imported = await each(IMPORT, async (entry) => {
    const { toolsOfImport } = await import('./apply/offline-imports.js');
    return Promise.all(((await toolsOfImport(entry)) ?? []).map(checked));
  });
  const written = await each(TOOL, ({ name, body }) => checked({ name, ...body }));
  // A tool's own file wins over an import.
  const tools = [...new Map([...imported.flat(), ...written].map((tool) => [tool.name, tool])).values()];
  stopAtFaults();
  const names = entries.filter(({ kind }) => kind === TOOLSET).map(({ name }) => name);
  const vocabulary = vocabularyOf(tools, new Map(), names);
  const toolsets = new Map<string, Selector>(
    await each(TOOLSET, ({ name, body }): [string, Selector] => {
      const { tools: written } = checkShape(TOOLSET.shape, body) as ToolsetInput;
      return [name, normalizeSelector(written, vocabulary, { pointer: '/tools' })];
    }),
  );
  const [found] = await each(POLICY, async ({ body, source }) => {
    const input = checkShape(POLICY.shape, body) as PolicyInput;
    await checkSources(input, async (name) => tools.find((tool) => tool.name === name));
    return { source, policy: { ...DEFAULT_POLICY, ...normalizePolicy(input, vocabulary) } };
  });
  stopAtFaults();
  if (!found) throw new Error(`There is no policy in ${paths.join(', ')}.`);

  const { policy, source } = found;
  const files = { policy, tools: new Map(tools.map((tool) => [tool.name, tool])), toolsets };
  const cases = await each(POLICY_TEST, (entry) => runCase(files, entry));
  stopAtFaults();
  if (cases.length === 0)
    throw new Error(`There are no cases of \`kind: policy-test\` in ${paths.join(', ')}.`);
  const schemaOf = async ({ name }: ToolFacts): Promise<JsonObject | undefined> => {
    const tool = files.tools.get(name);
    return tool && withFixed(tool.inputSchema, tool.fixed);
  };
  const warnings = await warningsOn(policy, { tools, toolsets, schemaOf });
  return { cases, warnings: warnings.map((warning) => placeWarning(source, warning)) };
}

/** Where only a server can find the schema, as for an app, the arguments are taken as they are written. */
async function toolOf(input: ToolInput): Promise<FileTool> {
  const { type, config } = asConfigured(input);
  // The built-ins are slow to load, and most files name none.
  const builtin =
    type === 'internal'
      ? (await import('../tool-types/internal/index.js')).findBuiltin(config as InternalConfig)
      : undefined;
  const implied = builtin && {
    risk: builtin.risk,
    category: builtin.category,
    idempotent: builtin.idempotent ?? false,
  };
  return {
    ...asConfigured({ ...implied, ...input }),
    inputSchema: builtin?.inputSchema ??
      (config.input_schema as JsonObject | undefined) ?? { type: 'object' },
    fixed: input.fixed as JsonObject | undefined,
    alwaysAsks: builtin?.alwaysAsks,
  };
}

/** The call is the first of its session, and every budget is untouched. */
async function runCase(
  { policy, tools, toolsets }: Files,
  { name, body, source }: Entry,
): Promise<CaseReport> {
  const given = checkShape(PolicyTest, { name, ...body }) as PolicyTest;
  const tool = tools.get(given.tool);
  if (!tool) {
    const advice = didYouMean(given.tool, [...tools.keys()]) || ' Add the path of its definition.';
    throw invalidField(
      '/tool',
      `There is no tool named ${JSON.stringify(given.tool)} in the files.${advice}`,
    );
  }
  checkDeclared('facts', given.facts, policy.facts);
  checkDeclared('marks', given.marks, policy.marks);
  const context = (given.context ?? {}) as JsonObject;
  const variables = {
    tool,
    args: await argumentsOf(tool, given.arguments as JsonValue | undefined, context),
    context,
    session: { id: 'sess_test', mode: given.mode ?? null },
    subject: given.subject ?? 'agent',
    userId: given.user_id ?? null,
    now: new Date(given.now ?? Date.now()),
  };
  const facts = await givenFacts(factsFor(policy, tool, toolsets), variables, given.facts as JsonObject);
  const marks = givenMarks(policy.marks, given.marks as JsonObject);
  const verdict = evaluate(policy, { ...variables, facts, marks, layers: [], toolsets });
  const { decision } = afterBudgets(
    tool.alwaysAsks ? alwaysAsking(policy, tool, verdict) : verdict,
    new Map(),
  );
  return {
    name,
    file: source.file,
    line: source.lineOf(''),
    passed: meets(given.expect, decision, verdict.watched),
    expect: given.expect,
    decision,
    watched: verdict.watched,
    missing_facts: facts.failed,
  };
}

function meets(expected: PolicyTest['expect'], decision: Decision, watched: Watched[]): boolean {
  const names = watched.map(({ rule }) => rule);
  const { effect, rule = decision.rule, fails_to_evaluate = false, watched: watchers = names } = expected;
  return (
    decision.effect === effect &&
    decision.rule === rule &&
    isUnevaluated(decision) === fails_to_evaluate &&
    watchers.every((name) => names.includes(name)) &&
    names.every((name) => watchers.includes(name))
  );
}

async function argumentsOf(
  tool: FileTool,
  sent: JsonValue | undefined,
  context: JsonObject,
): Promise<JsonObject> {
  let fixed: JsonObject | undefined;
  try {
    fixed = tool.fixed && fillFixed(tool.fixed, context);
  } catch (error) {
    throw error instanceof CallFailure ? invalidField('/context', error.error.message) : error;
  }
  const { arguments: args, errors } = await prepareArguments(tool.inputSchema, sent, fixed, '');
  const [fault] = errors;
  if (fault) throw invalidField(`/arguments${fault.pointer}`, fault.detail);
  return args;
}
