// One model turn: its calls are admitted together, and answered together in the provider's format.

import { type Caller, visibleTo } from '../../access/caller.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { Batch, BatchInput, BatchQuery, BatchSummary } from '../../contract/batches.js';
import type { CallStatus, WaitQuery } from '../../contract/calls.js';
import { FORMATS, type Format } from '../../contract/catalog.js';
import { LIMITS } from '../../contract/limits.js';
import { metadataText } from '../../contract/metadata.js';
import { invalidField, notFound } from '../../contract/problem.js';
import type { Page, Spliced } from '../../contract/shapes.js';
import { isFinal } from '../../contract/statuses.js';
import type { Database } from '../../db/database.js';
import { rowsFor, toPage } from '../../db/page.js';
import { type CallRequest, readCalls } from '../../formats/index.js';
import type { CallAddress } from '../../formats/provider.js';
import { isJsonObject, parseStored, stringifyJson } from '../../json/index.js';
import { newId } from '../../runtime/ids.js';
import { WEIGHT } from '../../runtime/memory.js';
import type { CallRow } from '../call-row.js';
import { payloadSize } from '../call-row.js';
import type { Patience, Waits } from '../read/waits.js';
import { orWhenBusy } from '../read/waits.js';
import { type Standing, type StandingParts, standingOfCaller } from '../standing.js';
import type { SubmitParts } from '../submit.js';
import { idempotencyOf, type SubmitOptions, standingFor } from '../submit.js';
import { finishBatches } from '../transitions/batches.js';
import type { BatchHead, BatchReader } from './reader.js';
import type { ResultParts } from './results.js';
import { showAdmitted, showBatch, summarizeBatch } from './results.js';

export interface BatchParts extends ResultParts {
  batches: BatchReader;
  waits: Waits;
}

/** A turn whose calls come to more than this is not answered from the rows that its wait was handed. */
const FOLLOWED_BYTES = 4 * 1024 * 1024;

export async function submitBatch(
  parts: SubmitParts & BatchParts,
  caller: Caller,
  input: BatchInput,
  query: WaitQuery,
  { idempotencyKey, traceparent, onAbandon }: SubmitOptions,
): Promise<{ batch: Spliced<Batch>; replayed: boolean }> {
  const { gate, executor, waits } = parts;
  const proposals = callsIn(input);
  const metadata = metadataText(input.metadata);
  const requests = proposals.map(({ tool, providerCallId }) => ({ tool, providerCallId }));
  const willWait = (query.wait ?? 0) > 0;
  if (willWait) waits.checkRoom(caller.tenant.id);
  const { id, calls } = await gate.admit({
    standing: standingFor(caller, (current) => standingOfTurn(parts, current, input)),
    proposals,
    memory: parts.memory,
    lineage: { metadata, traceparent },
    batch: { id: newId('batch'), format: input.format, requests: stringifyJson(requests), metadata },
    idempotency: idempotencyOf(caller, idempotencyKey, input),
    startEagerly: willWait ? (call, slot) => executor.run(call, slot) : undefined,
  });
  // The batch is accepted, so if others have taken the last waits meanwhile, its caller gets it back at once.
  const waiting = waits.hasRoom(caller.tenant.id) ? query : {};
  // A replay wrote nothing, so nothing has checked that the key is still good.
  if (!calls)
    return { batch: await readBatch(parts, await caller.refresh(), id, waiting, onAbandon), replayed: true };

  const [first] = calls;
  if (!first) return { batch: await readBatch(parts, caller, id, {}), replayed: false };
  const { tenant_id, subject, user_id, session_id, created_at } = first;
  const summary = {
    id,
    tenant_id,
    subject,
    user_id,
    session_id,
    format: input.format,
    metadata,
    created_at,
    finished_at: null,
  };
  const batch = await waitForBatch(parts, caller, id, waiting, onAbandon, calls)
    .then((latest) =>
      Array.isArray(latest)
        ? showBatch(parts, caller, summary, { requests, results: null }, latest)
        : showStored(parts, caller, latest),
    )
    .catch((error) => showAdmitted(summary, orWhenBusy(calls)(error)));
  return { batch, replayed: false };
}

export async function readBatch(
  parts: BatchParts,
  caller: Caller,
  id: string,
  query: WaitQuery,
  onAbandon?: Patience['onAbandon'],
): Promise<Spliced<Batch>> {
  return showStored(parts, caller, (await waitForBatch(parts, caller, id, query, onAbandon)) as BatchHead);
}

export async function listBatches(
  db: Database,
  caller: Caller,
  query: BatchQuery,
): Promise<Page<Spliced<BatchSummary>>> {
  const { session_id, user_id, cursor } = query;
  const rows = await db.prisma.batch.findMany({
    where: { AND: [visibleTo(caller), { session_id, user_id, id: { lt: cursor } }] },
    omit: { requests: true, results: true, needs_check: true },
    orderBy: { id: 'desc' },
    take: rowsFor(query),
  });
  return toPage(
    rows,
    query,
    (row) => row.id,
    (row) => summarizeBatch(row, row.finished_at !== null),
  );
}

function callsIn({ format, calls: items }: BatchInput): CallRequest[] {
  const calls = readCalls(format, items);
  if (calls.length > LIMITS.callsPerBatch) {
    throw invalidField(
      '/calls',
      `A batch may hold at most ${LIMITS.callsPerBatch} calls, and this has ${calls.length}.`,
    );
  }
  if (calls.length === 0) checkNoneOverlooked(format, items);
  return calls;
}

/** An answer with no results would end the agent's loop as if the model had finished. */
function checkNoneOverlooked(format: Format, items: unknown[]): void {
  const meant = FORMATS.find((other) => readCalls(other, items).length > 0);
  if (meant) throw invalidField('/format', `These calls are in the format "${meant}", not "${format}".`);
  for (const [index, item] of items.entries()) {
    if (!isJsonObject(item) || item.role === undefined) continue;
    for (const [field, value] of Object.entries(item)) {
      if (!Array.isArray(value) || readCalls(format, value).length === 0) continue;
      throw invalidField(`/calls/${index}`, `This is a whole message. Send its "${field}" as "calls".`);
    }
  }
}

async function standingOfTurn(
  parts: StandingParts & { catalog: Catalog },
  caller: Caller,
  input: BatchInput,
): Promise<Standing> {
  const tools =
    input.tools === undefined ? true : await parts.catalog.selector(caller.tenant, input.tools, '/tools');
  const layer = tools === true ? undefined : ({ source: 'request', tools } as const);
  return standingOfCaller(parts, caller, input, { byModel: true, layer });
}

/**
 * While all the calls of a batch that was just `admitted` move in this process, the wait follows their rows, and
 * nothing is read back. Otherwise it reads the batch's head.
 */
function waitForBatch(
  { waits, batches }: BatchParts,
  caller: Caller,
  id: string,
  { wait = 0, until = [] }: WaitQuery,
  onAbandon: Patience['onAbandon'],
  admitted?: CallRow[],
): Promise<BatchHead | CallRow[]> {
  return waits.until<BatchHead | CallRow[]>({
    tenantId: caller.tenant.id,
    topic: id,
    seconds: wait,
    onAbandon,
    known: admitted,
    read: async (last, changed) =>
      (Array.isArray(last) && changed && followed(last, changed)) || batches.visible(caller, id),
    isDone(latest) {
      const calls: { status: CallStatus }[] = Array.isArray(latest) ? latest : latest.calls;
      return (
        calls.every(({ status }) => isFinal(status)) || calls.some(({ status }) => until.includes(status))
      );
    },
  });
}

function followed(calls: CallRow[], changed: CallRow[]): CallRow[] | undefined {
  // Announcements can overtake each other, and a final call does not go back.
  const latest = calls.map((call) =>
    isFinal(call.status) ? call : (changed.findLast(({ id }) => id === call.id) ?? call),
  );
  return latest.reduce((sum, call) => sum + payloadSize(call), 0) <= FOLLOWED_BYTES ? latest : undefined;
}

async function showStored(parts: BatchParts, caller: Caller, batch: BatchHead): Promise<Spliced<Batch>> {
  const { db, reader, memory } = parts;
  const { id, tenant_id, calls } = batch;
  if (batch.finished_at === null && calls.every(({ status }) => isFinal(status)))
    await finishBatches(db, [id]);
  await memory.reserve(batch.bytes * WEIGHT.text);
  const stored =
    batch.requests === null
      ? await db.prisma.batch.findFirst({
          where: { tenant_id, id },
          select: { requests: true, results: true },
        })
      : { requests: batch.requests, results: null };
  if (!stored) throw notFound('batch', id);
  const contents = { requests: parseStored<CallAddress[]>(stored.requests), results: stored.results };
  return showBatch(parts, caller, batch, contents, reader.each(memory, calls));
}
