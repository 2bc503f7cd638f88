// A batch as the API shows it. Its results never change once given, since they are made from nothing but its
// final calls. Only a call whose outcome is unknown can change after that, so a batch with one keeps its results.

import { type Caller, seesConnectLinks } from '../../access/caller.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { Batch, BatchSummary } from '../../contract/batches.js';
import { callError } from '../../contract/call-error.js';
import type { Call } from '../../contract/calls.js';
import type { Format } from '../../contract/catalog.js';
import { LIMITS } from '../../contract/limits.js';
import type { Spliced } from '../../contract/shapes.js';
import { isFinal } from '../../contract/statuses.js';
import { withoutConnectLinks } from '../../credentials/connections/connect-link.js';
import type { Database, Rows } from '../../db/database.js';
import { describeCall } from '../../formats/describe-call.js';
import { type CallAddress, writeResult } from '../../formats/index.js';
import { JsonText, parseStored, stringifyJson } from '../../json/index.js';
import { WEIGHT } from '../../runtime/memory.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import type { CallRow } from '../call-row.js';
import { payloadSize, SMALL_CALL_BYTES } from '../call-row.js';
import { callForModel } from '../read/for-model.js';
import type { ReadParts } from '../read/reader.js';
import { endingFor, showCall } from '../read/show.js';
import type { BatchSummaryRow } from './reader.js';

export interface ResultParts extends ReadParts {
  db: Database;
  catalog: Catalog;
}

/** A batch's own payloads. */
export interface Contents {
  requests: readonly CallAddress[];
  /** Set once they are kept. */
  results: string | null;
}

// The first writer wins, and everyone answers with what it wrote.
const KEEP_RESULTS = {
  name: 'keep_batch_results',
  text: 'UPDATE batches SET results = coalesce(results, $2) WHERE id = $1 RETURNING results',
};

export function summarizeBatch(
  batch: BatchSummaryRow,
  final: boolean,
): Exclude<Spliced<BatchSummary>, JsonText> {
  return {
    id: batch.id,
    status: final ? 'final' : 'open',
    format: batch.format as Format,
    subject: batch.subject,
    user_id: batch.user_id,
    session_id: batch.session_id,
    metadata: new JsonText(batch.metadata ?? '{}'),
    created_at: batch.created_at.toISOString(),
  };
}

/** The calls of a full batch may come to a gigabyte. They are read in parts, and only a page's worth is kept. */
export async function showBatch(
  { db, catalog, memory }: ResultParts,
  caller: Caller,
  batch: BatchSummaryRow,
  { requests, results: kept }: Contents,
  rows: Iterable<CallRow> | AsyncIterable<CallRow>,
): Promise<Spliced<Batch>> {
  const calls: Spliced<Call>[] = [];
  const results: string[] = [];
  const slice = new TimeSlice();
  let [callBytes, resultBytes] = [0, 0];
  let isWriting = kept === null;
  let mayChange = false;
  for await (const row of rows) {
    const request = requests[calls.length] ?? { tool: row.tool };
    const fits = callBytes < LIMITS.pageBytes;
    callBytes += payloadSize(row);
    if (fits) await memory.reserve(payloadSize(row) * WEIGHT.text);
    calls.push((fits ? showCall : withoutPayloads)(endingFor(caller, row)));
    isWriting &&= isFinal(row.status);
    if (!isWriting) continue;

    mayChange ||= row.status === 'outcome_unknown' || row.settled === true;
    const call = await callForModel(catalog, row);
    const told = resultBytes < LIMITS.pageBytes ? call : withoutPictures(call);
    const result = stringifyJson(writeResult(batch.format as Format, request, told));
    resultBytes += result.length;
    await memory.reserve(result.length * WEIGHT.text);
    results.push(result);
    if (slice.isOver) await slice.next();
  }
  let given = isWriting ? `[${results.join(',')}]` : kept;
  if (isWriting && mayChange) {
    given = (await db.run<Pick<Rows.Batch, 'results'>>(KEEP_RESULTS, [batch.id, given]))[0]?.results ?? null;
  }
  return Object.assign(summarizeBatch(batch, given !== null), {
    calls,
    results:
      given === null ? null : new JsonText(seesConnectLinks(caller) ? given : withoutConnectLinks(given)),
  });
}

/** A batch as the gate left it. Its caller asks again for the results. */
export function showAdmitted(batch: BatchSummaryRow, rows: CallRow[]): Spliced<Batch> {
  return { ...summarizeBatch(batch, false), calls: rows.map(showCall), results: null };
}

function withoutPayloads(call: CallRow): Spliced<Call> {
  const warning = `The batch is too large to show this call's result and context. GET /v1/calls/${call.id} has them.`;
  const hasLargeError = (call.error?.length ?? 0) > SMALL_CALL_BYTES;
  return {
    ...showCall(call),
    ...(hasLargeError && { error: callError('dependency', warning) }),
    result: null,
    response: null,
    progress: null,
    context: {},
    warnings: [...parseStored<string[]>(call.warnings ?? '[]'), warning],
  };
}

/** Text is cut to what a model is shown, and pictures are not. No provider takes a page's worth in one request. */
function withoutPictures(call: Call): Call {
  if (call.status !== 'completed') return call;
  return { ...call, result: describeCall(call).text, response: null, warnings: [], edited: false };
}
