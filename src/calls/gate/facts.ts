// The gate's step between validating a call and judging it: looking up its facts.

import { escapesSelectors } from '../../catalog/always-available.js';
import { LIMITS } from '../../contract/limits.js';
import { asMcpResult, resultText } from '../../formats/result-text.js';
import { type JsonObject, JsonSyntaxError, type JsonValue } from '../../json/index.js';
import { readJson, readStored } from '../../json/read.js';
import { convertAhead, Failure } from '../../policy/cel/value.js';
import { lookUpsOf, type PlannedFact } from '../../policy/facts.js';
import { selects } from '../../policy/selector.js';
import { whyNoSource } from '../../policy/sources.js';
import { type MemoryAccount, memoryBudget, WEIGHT } from '../../runtime/memory.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import { type FactError, type FoundFacts, NO_FACTS } from '../read/stored-facts.js';
import type { Standing } from '../standing.js';
import { lapsedStanding } from './judge.js';
import { freezeLookUp, type LookUpRunner, type Occasion } from './look-up.js';
import type { CacheParts } from './placement.js';
import { type Prepared, prepare } from './prepare.js';
import type { Rulebook } from './rulebook.js';

export interface FactParts extends CacheParts {
  rulebook: Rulebook;
  lookUps: LookUpRunner;
}

type Wanting = Pick<Prepared, 'tool' | 'arguments'>;

/** A fact that `when` skipped has neither. */
type Finding = { value?: JsonValue; error?: FactError };

const TIME_IS_UP = failure('unavailable', `It was not found within ${LIMITS.lookUpSeconds} s.`);
const TOO_LARGE = failure('refused', "The call's facts come to more than 1 MiB.");

/**
 * Looks up the facts that the policy has for a call, and reserves room for them in `memory`. It gives `undefined`,
 * and looks nothing up, for a call that is denied whatever its facts are. It may throw `LookUpRefused`.
 */
export async function lookUpFacts(
  parts: FactParts,
  memory: MemoryAccount,
  occasion: Occasion,
  call: Wanting,
  slice = new TimeSlice(),
): Promise<FoundFacts | undefined> {
  const { rulebook } = parts;
  const { standing } = occasion;
  const wanted = await rulebook.factsFor(standing.tenant, call.tool);
  if (wanted.length === 0) return NO_FACTS;
  if (await isOutOfReach(rulebook, standing, call)) return undefined;
  await convertAhead([call.arguments, standing.context]);
  return new Search(parts, memory, occasion, call, slice).findAll(wanted);
}

async function isOutOfReach(rulebook: Rulebook, standing: Standing, { tool }: Wanting): Promise<boolean> {
  if (!tool.enabled || tool.risk === 'blocked' || (await lapsedStanding(rulebook, standing))) return true;
  if (escapesSelectors(tool)) return false;
  const toolsets = await rulebook.catalog.toolsets(standing.tenant);
  return (await rulebook.layers(standing)).some(({ tools = true }) => !selects(tools, tool, toolsets));
}

/** The look-ups for one call. Each fact waits only for those that it reads, so the others run beside it. */
class Search {
  private readonly now = new Date();
  private readonly deadline = this.now.getTime() + LIMITS.lookUpSeconds * 1000;
  private readonly findings = new Map<string, Promise<Finding>>();
  private lookUpsLeft: number = LIMITS.lookUps;
  private charactersLeft: number = LIMITS.factCharacters;

  constructor(
    private readonly parts: FactParts,
    private readonly memory: MemoryAccount,
    private readonly occasion: Occasion,
    private readonly call: Wanting,
    private readonly slice: TimeSlice,
  ) {}

  async findAll(wanted: PlannedFact[]): Promise<FoundFacts> {
    let timer: NodeJS.Timeout | undefined;
    const timeUp = new Promise<Finding>((resolve) => {
      timer = setTimeout(resolve, LIMITS.lookUpSeconds * 1000, TIME_IS_UP);
    });
    for (const fact of wanted) this.findings.set(fact.name, Promise.race([this.find(fact), timeUp]));
    const findings = await Promise.all(this.findings.values()).finally(() => clearTimeout(timer));
    const found: FoundFacts = { values: {}, failed: [], notes: {} };
    for (const [index, { name, digest }] of wanted.entries()) {
      found.notes[name] = { digest, error: findings[index]?.error };
      addTo(found, name, findings[index]);
    }
    return found;
  }

  private async find(fact: PlannedFact): Promise<Finding> {
    const facts = { values: {}, failed: [] };
    let inherited: FactError | undefined;
    for (const name of fact.needs) {
      const finding = await this.findings.get(name);
      inherited ??= finding?.error;
      addTo(facts, name, finding);
    }
    await convertAhead(Object.values(facts.values));
    while (this.slice.isOver) await this.slice.next();
    const { call, now, occasion } = this;
    const { context, session, subject, userId } = occasion.standing;
    const variables = {
      tool: call.tool,
      args: call.arguments,
      context,
      session,
      subject,
      userId,
      facts,
      now,
    };
    const lookUps = lookUpsOf(fact, variables, this.lookUpsLeft);
    if (lookUps === null) return {};
    if (lookUps instanceof Failure) return failure(inherited?.cause ?? 'unasked', lookUps.message);
    this.lookUpsLeft -= lookUps.length;
    const items = await Promise.all(lookUps.map((args) => this.lookUp(fact, args)));
    if (fact.each === undefined) return items[0] as Finding;
    return items.find(({ error }) => error) ?? { value: items.map(({ value }) => value ?? null) };
  }

  private async lookUp(fact: PlannedFact, args: JsonObject): Promise<Finding> {
    const { rulebook, lookUps } = this.parts;
    const { standing } = this.occasion;
    // The tool was fit when the policy was stored, but may have changed since.
    const tool = await rulebook.catalog.find(standing.tenant, fact.from);
    if (!tool) return failure('refused', `${fact.from} has been deleted.`);
    const unfit =
      tool.enabled && tool.risk !== 'blocked' ? whyNoSource(tool) : `${tool.name} is switched off.`;
    if (unfit) return failure('refused', unfit);
    const prepared = await prepare(rulebook.catalog, this.memory, standing, tool, args);
    if ('error' in prepared)
      return failure(prepared.error.type === 'validation' ? 'unasked' : 'refused', prepared.error.message);

    // A cached result may turn out too large to be kept, so it has an account of its own.
    const answer = await memoryBudget.withAccount(standing.tenant.id, async (memory) =>
      lookUps.run(await freezeLookUp(this.parts, memory, this.occasion, fact, prepared), this.deadline),
    );
    if ('error' in answer) return failure(answer.mayPass ? 'unavailable' : 'refused', answer.error.message);
    this.charactersLeft -= answer.result.length;
    if (this.charactersLeft < 0) return TOO_LARGE;
    await this.memory.reserveHeld(answer.result.length * WEIGHT.values);
    const value = await readStored(answer.result, standing.tenant.id);
    return { value: tool.type === 'mcp' ? await dataIn(value, standing.tenant.id) : value };
  }
}

function addTo(facts: Pick<FoundFacts, 'values' | 'failed'>, name: string, finding: Finding = {}): void {
  if (finding.error) facts.failed.push(name);
  else if (finding.value !== undefined) facts.values[name] = finding.value;
}

function failure(cause: FactError['cause'], message: string): Finding {
  return { error: { cause, message } };
}

/** What an MCP result holds. Many servers send their JSON only as text, which an expression could not read. */
async function dataIn(result: JsonValue, tenantId: string): Promise<JsonValue> {
  const structured = asMcpResult(result)?.structuredContent;
  if (structured !== undefined) return structured;
  const text = resultText({ result });
  return readJson(text, tenantId).catch((error) => {
    if (error instanceof JsonSyntaxError) return text;
    throw error;
  });
}
