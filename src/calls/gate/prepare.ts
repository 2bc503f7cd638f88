// The gate's first steps: find the tool, and repair and validate its arguments.

import type { Catalog, StoredTool } from '../../catalog/catalog.js';
import { typeOf } from '../../catalog/definition.js';
import { fillFixed, lookalikesOfFixed } from '../../catalog/fixed.js';
import { toolsWhere } from '../../catalog/listings.js';
import type { ToolSummary } from '../../catalog/versions.js';
import { argumentFaults, CallFailure, callError } from '../../contract/call-error.js';
import type { CallError, Repair } from '../../contract/calls.js';
import { nearestNames } from '../../contract/nearest.js';
import { describeFields, type FieldError, Problem } from '../../contract/problem.js';
import { aliasFor } from '../../formats/alias.js';
import { isJsonObject, type JsonObject, type JsonValue, toColumn } from '../../json/index.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { prepareArguments } from '../../schema/index.js';
import type { Resolved } from '../../tool-types/tool-type.js';
import type { FoundFacts } from '../read/stored-facts.js';
import type { Standing } from '../standing.js';
import { offerFilter } from './offer.js';
import type { Rulebook } from './rulebook.js';

/** A call that is ready to be frozen: its tool is found and its arguments fit. */
export interface Prepared {
  tool: StoredTool;
  resolved: Resolved;
  /** The pinned references, as their column holds them. */
  pins: string | null;
  arguments: JsonObject;
  repairs: Repair[];
  warnings: string[];
  /** Set once they have been looked up. */
  facts?: FoundFacts;
}

/** A call that fails before policy is asked. */
export interface Faulty {
  tool: StoredTool | undefined;
  arguments: JsonObject;
  error: CallError;
}

/** The namespace in which a provider shows tools to its model, and marks of its own that may trail a name. */
const DECORATED_NAME = /^\s*(?:(?:functions|default_api)[.:/])?([\w.-]+)(?::\d+|<\|.*)?\s*$/s;

/** Finds the tool, and prepares the arguments for it. A name is repaired only if no tool has it as it stands. */
export async function findAndPrepare(
  rulebook: Rulebook,
  memory: MemoryAccount,
  standing: Standing,
  name: string,
  sent: JsonValue | undefined,
): Promise<Prepared | Faulty> {
  const { catalog } = rulebook;
  const named = await findTool(catalog, standing, name);
  if (named) return prepare(catalog, memory, standing, named, sent);
  const [, bare = name] = DECORATED_NAME.exec(name) ?? [];
  const meant = bare === name ? undefined : await findTool(catalog, standing, bare);
  if (!meant) return unknownTool(rulebook, standing, name, sent);
  const prepared = await prepare(catalog, memory, standing, meant, sent);
  if ('error' in prepared) return prepared;
  const detail = `Read the name ${JSON.stringify(name)} as ${bare}.`;
  return { ...prepared, repairs: [{ pointer: '', kind: 'tool_name', detail }, ...prepared.repairs] };
}

/** The tool of this name or alias. For a model, a hidden one does not exist. */
async function findTool(catalog: Catalog, standing: Standing, name: string): Promise<StoredTool | undefined> {
  const tool = await catalog.find(standing.tenant, name);
  return tool?.hidden && standing.byModel ? undefined : tool;
}

/** Repairs, completes and validates arguments: for the tool's current references, or for those in `pins`. */
export async function prepare(
  catalog: Catalog,
  memory: MemoryAccount,
  { tenant, context, session }: Standing,
  tool: StoredTool,
  sent: JsonValue | undefined,
  pins: string | null = null,
): Promise<Prepared | Faulty> {
  try {
    const resolved = await catalog.resolve(tenant, tool, pins);
    if (resolved.needsSession && !session) throw lacksSession(tool);
    const fixed = tool.fixed && fillFixed(tool.fixed as JsonObject, context);
    const {
      arguments: args,
      repairs,
      overridden,
      errors,
    } = await prepareArguments(resolved.inputSchema, sent, fixed, memory);
    if (fixed) errors.push(...lookalikesOfFixed(fixed, args, resolved.inputSchema));
    const check = typeOf(catalog.types, tool).checkArguments;
    const wrong =
      errors.length > 0 ? errors : (check?.({ config: tool.config, arguments: args, context }) ?? []);
    if (wrong.length > 0) return { tool, arguments: args, error: invalidArguments(tool, wrong) };
    const warnings = overridden.map(
      (name) => `The argument ${name} is fixed, so the value that was sent is not used.`,
    );
    return { tool, resolved, pins: toColumn(resolved.pins), arguments: args, repairs, warnings };
  } catch (error) {
    if (!(error instanceof CallFailure)) throw error;
    return { tool, arguments: isJsonObject(sent) ? sent : {}, error: error.error };
  }
}

async function unknownTool(
  rulebook: Rulebook,
  standing: Standing,
  name: string,
  sent: JsonValue | undefined,
): Promise<Faulty> {
  const mayUse = await offerFilter(rulebook, standing);
  const nameOf = (tool: ToolSummary): string => (standing.byModel ? aliasFor(tool.name) : tool.name);
  const isNear = (tool: ToolSummary): boolean =>
    nearestNames(name, [nameOf(tool)]).length > 0 && mayUse(tool);
  const near = await toolsWhere(standing.tenant.id, await rulebook.catalog.all(standing.tenant), isNear);
  const names = near.map(nameOf);
  const suggestions = nearestNames(name, names, 3);
  const error = callError('not_found', `There is no tool named ${JSON.stringify(name)}.`, {
    hint:
      suggestions.length > 0 ? `Did you mean ${suggestions.join(' or ')}?` : 'Use one of the tools on offer.',
    context: { suggestions },
  });
  return { tool: undefined, arguments: isJsonObject(sent) ? sent : {}, error };
}

function lacksSession({ name }: StoredTool): CallFailure {
  return new CallFailure('dependency', `${name} needs a session, and this call has none.`, {
    recoverable: false,
    hint: 'The application must make a session (POST /v1/sessions) and send its session_id with the call.',
  });
}

function invalidArguments(tool: StoredTool, errors: FieldError[]): CallError {
  return callError('validation', `The arguments of ${tool.name} are invalid. ${describeFields(errors)}`, {
    hint: 'Correct the arguments and call the tool again.',
    context: { errors },
  });
}

/** The HTTP error for an unknown tool or invalid arguments. Any other fault is just a failed call. */
export function problemOfFault(
  error: CallError,
  toolExists: boolean,
  members: Record<string, string> = {},
): Problem | undefined {
  const detail = `${error.message} ${error.hint ?? ''}`.trim();
  if (!toolExists) return new Problem('unknown_tool', detail, { members: { ...members, ...error.context } });
  if (error.type !== 'validation') return undefined;
  return new Problem('invalid_arguments', detail, { errors: argumentFaults(error), members });
}
