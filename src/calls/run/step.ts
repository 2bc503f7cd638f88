// Hands one step of a call to its tool's type. Whatever goes wrong comes back as an outcome.

import type { Logger } from 'pino';
import type { Catalog } from '../../catalog/catalog.js';
import { DEFAULTS, typeOf } from '../../catalog/definition.js';
import { CallFailure, callError } from '../../contract/call-error.js';
import { scrubText } from '../../credentials/scrub.js';
import { SecretReader } from '../../credentials/secret-reader.js';
import { isOutage } from '../../db/outage.js';
import type { Clock } from '../../runtime/clock.js';
import { faultOf } from '../../runtime/fault.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import type { Platform } from '../../tenants/platform.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import type { Host } from '../../tool-types/host.js';
import type { Failure, Outcome } from '../../tool-types/tool-type.js';
import { callbackUrl } from '../callback-url.js';
import type { Rulebook } from '../gate/rulebook.js';
import type { StoredCall } from '../read/stored-call.js';
import { frozenCall, loadCall } from '../read/stored-call.js';
import type { Lease } from './lease.js';
import type { Ran } from './outcome.js';

/** A type ends its own work at the timeout. This much later, it is given up on. */
export const GRACE_MS = 2000;

export interface StepParts {
  platform: Platform;
  tenants: TenantCache;
  catalog: Catalog;
  rulebook: Rulebook;
}

export interface StepSetting {
  memory: MemoryAccount;
  traceparent: string | null;
  hostOf(call: StoredCall): Host;
  /** Shortens the tool's own timeout. */
  longestMs?: number;
}

export async function runStep(
  parts: StepParts,
  lease: Lease,
  { memory, traceparent, hostOf, longestMs = Number.POSITIVE_INFINITY }: StepSetting,
): Promise<Ran> {
  const { call } = lease;
  let terms: Omit<Ran, 'outcome'> = {
    maxAttempts: DEFAULTS.max_attempts,
    resultTimeout: 0,
    secrets: new Set(),
    memory,
  };
  let reached: Failure['delivery'] = 'unsent';
  try {
    const tenant = await parts.tenants.known(call.tenant_id, call.config_version);
    if (!tenant) throw new CallFailure('permission', 'The tenant has been deleted.');
    const stored = await loadCall(parts.catalog, tenant, call, memory);
    const { tool } = stored;
    const { outputSchema } = await parts.catalog.resolve(tenant, tool, call.pins);
    // A look-up is for the gate alone, so it is not shaped and leaves no marks.
    const resultTerms = call.fact_of === null ? await parts.rulebook.resultTerms(tenant, tool) : undefined;
    const secrets = new SecretReader(parts.platform, tenant, call.user_id);
    terms = {
      maxAttempts: tool.max_attempts,
      resultTimeout: tool.result_timeout,
      outputSchema,
      secrets: secrets.revealed,
      handling: resultTerms && { terms: resultTerms, tool },
      memory,
    };
    const timeoutMs = Math.min(tool.timeout * 1000, longestMs);
    reached = 'unknown';
    const step = typeOf(parts.catalog.types, tool).execute?.({
      call: frozenCall(stored),
      tenant,
      state: stored.state,
      attempt: call.attempts,
      timeoutMs,
      signal: lease.signal,
      memory,
      secrets,
      traceparent,
      callbackUrl: () => callbackUrl(parts.platform, call),
      progress: (report) => lease.report(report, secrets.revealed, resultTerms?.shape?.redact),
      host: hostOf(stored),
    });
    if (!step) throw new CallFailure('internal', `A ${tool.type} tool does not run on a worker.`);
    return Object.assign(terms, {
      outcome: await withinTime(step, timeoutMs + GRACE_MS, memory.clock, lease),
    });
  } catch (error) {
    return { ...terms, outcome: failureOf(parts.platform.log, lease, error, terms.secrets, reached) };
  }
}

function withinTime(step: Promise<Outcome>, ms: number, clock: Clock, lease: Lease): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const cancelTimer = clock.after(ms, () => {
      resolve({
        kind: 'failure',
        delivery: 'unknown',
        error: callError('timeout', "The tool's timeout has passed."),
      });
      lease.signal.abort();
    });
    const inTime =
      <Value>(settle: (value: Value) => void) =>
      (value: Value): void => {
        cancelTimer();
        settle(value);
      };
    step.then(inTime(resolve), inTime(reject));
  });
}

export function failureOf(
  log: Logger,
  { call, signal }: Lease,
  error: unknown,
  secrets: ReadonlySet<string>,
  delivery: Failure['delivery'],
): Failure {
  if (error instanceof CallFailure) return { kind: 'failure', delivery: 'invalid', error: error.error };
  if (isOutage(error)) {
    return {
      kind: 'failure',
      delivery,
      error: callError('connection', "Toolbooth's database was unavailable."),
    };
  }
  const fault = faultOf(error);
  if (!signal.aborted) {
    log.error(
      { call: call.id, fault: { ...fault, reason: scrubText(fault.reason, secrets) } },
      'a step failed',
    );
  }
  return {
    kind: 'failure',
    delivery,
    error: callError('internal', "Toolbooth failed while it ran the call. The server's log has the cause."),
  };
}
