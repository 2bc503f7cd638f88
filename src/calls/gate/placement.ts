// Where a call goes once it may run, whether policy allowed it or a person approved it.

import type { Catalog } from '../../catalog/catalog.js';
import { typeOf } from '../../catalog/definition.js';
import { pauseFor, pauseText } from '../../catalog/pauses.js';
import type { CallError } from '../../contract/calls.js';
import { credentialsStamp } from '../../credentials/stamp.js';
import type { Database } from '../../db/database.js';
import { canonicalJson, fromColumn, stringifyJson } from '../../json/index.js';
import { nextTimer } from '../../policy/timers.js';
import type { Ask, Verdict } from '../../policy/verdict.js';
import { sha256 } from '../../runtime/digest.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { secondsFromNow } from '../../runtime/time.js';
import { type CallRow, warningsText } from '../call-row.js';
import { deniedError } from '../end/cancel.js';
import type { CallReader } from '../read/reader.js';
import { idAdditions, markedText, type Shaping } from '../result-terms.js';
import type { RunnerPresence } from '../runners.js';
import type { Standing } from '../standing.js';
import type { Placement } from '../transitions/insert.js';
import type { Prepared } from './prepare.js';
import type { Rulebook } from './rulebook.js';

type Placed = Pick<Prepared, 'tool' | 'pins' | 'arguments' | 'warnings'>;

export interface CacheParts {
  db: Database;
  reader: CallReader;
}

export interface PlacementParts extends CacheParts {
  catalog: Catalog;
  rulebook: Rulebook;
  runners: RunnerPresence;
}

/** A result from the cache is read into `memory`. Without it, the cache is not asked. */
export async function place(
  parts: PlacementParts,
  standing: Standing,
  call: Placed,
  memory?: MemoryAccount,
): Promise<Placement> {
  const { db, catalog, rulebook, runners } = parts;
  const { tool } = call;
  const cache_key = memory && tool.cache_ttl !== undefined ? await cacheKeyOf(db, standing, call) : undefined;
  const pause = standing.tenant.hasPauses ? await pauseOn(catalog, standing, tool) : undefined;
  const hit =
    !pause && memory && cache_key && (await cachedCall(parts, memory, cache_key, tool.cache_ttl ?? 0));
  const terms = await rulebook.resultTerms(standing.tenant, tool);
  if (hit && fromColumn<Shaping>(hit.shaping)?.digest === terms?.digest) {
    const warnings = [...new Set([...call.warnings, ...(fromColumn<string[]>(hit.warnings) ?? [])])];
    return {
      status: 'completed',
      sent: false,
      cached: true,
      result: hit.result,
      response: hit.response,
      wording: hit.wording,
      shaping: hit.shaping,
      marked: hit.marked,
      warnings: warningsText(warnings),
    };
  }
  const warnings = warningsText(call.warnings);
  const queued: Placement = { status: 'queued', due_in: 0, sent: false, cached: false, cache_key, warnings };
  if (terms && standing.session) queued.marked = markedText(idAdditions(terms));
  if (pause) return { ...queued, pause };
  if (typeOf(catalog.types, tool).execute) return queued;

  const waiting: Placement = { ...queued, status: 'awaiting_result', due_in: tool.result_timeout };
  // The caller may run it as soon as it sees this status, and need not say so first.
  if (tool.runner === undefined) return { ...waiting, answerer: 'caller', sent: true };
  if (await runners.isOnline(standing.tenant.id, tool.runner)) return { ...waiting, answerer: 'runner' };
  const offline = `The runner ${tool.runner} is offline. The call waits up to ${tool.result_timeout} s for it.`;
  return { ...waiting, answerer: 'runner', warnings: warningsText([...call.warnings, offline]) };
}

/** The `pause` column of a call that is placed or held now. */
export async function pauseOn(
  catalog: Catalog,
  { tenant, subject }: Standing,
  tool: Placed['tool'],
): Promise<string | undefined> {
  return pauseText(await pauseFor(catalog, tenant, tool, subject));
}

export function denied(
  { decision, fitsWithin }: Pick<Verdict, 'decision' | 'fitsWithin'>,
  error: CallError = deniedError(decision, fitsWithin),
): Placement {
  return {
    status: 'denied',
    sent: false,
    cached: false,
    error: stringifyJson(error),
    decision: stringifyJson(decision),
  };
}

export function held(asks: Ask[]): Placement {
  const due_in = Math.min(...asks.map(({ expiresIn }) => expiresIn));
  return { status: 'pending_approval', due_in, timer_after: nextTimer(asks), sent: false, cached: false };
}

/** Whether a placed call is going to run, and so spends from its budgets. */
export function willRun({ status }: Pick<Placement, 'status'>): boolean {
  return status === 'queued' || status === 'awaiting_result';
}

export async function cacheKeyOf(
  db: Database,
  { tenant, subject, userId, session, context }: Standing,
  call: Placed,
): Promise<string> {
  // A result is no longer served once a credential that it may have been fetched with is gone.
  const stamp = await credentialsStamp(db, tenant.id, userId);
  const { name, version } = call.tool;
  return sha256(
    canonicalJson([name, version, call.pins, call.arguments, context, subject, userId, session?.id, stamp]),
  );
}

/** The latest call of the account's tenant whose result may answer another with this key. */
export async function cachedCall(
  { db, reader }: CacheParts,
  memory: MemoryAccount,
  cache_key: string,
  ttl: number,
): Promise<CallRow | undefined> {
  const found = await db.prisma.call.findFirst({
    where: {
      tenant_id: memory.tenantId,
      cache_key,
      status: 'completed',
      erased_at: null,
      finished_at: { gt: secondsFromNow(-ttl) },
    },
    select: { id: true },
    orderBy: { finished_at: 'desc' },
  });
  const call = found ? await reader.find(memory, memory.tenantId, found.id) : undefined;
  return call?.erased_at === null ? call : undefined;
}
