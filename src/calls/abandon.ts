import { typeOf } from '../catalog/definition.js';
import { SecretReader } from '../credentials/secret-reader.js';
import type { CallRow } from './call-row.js';
import type { Engine } from './engine.js';
import { densePayloadsOf, frozenCall } from './frozen-call.js';
import { toolOf } from './gate/recheck.js';

const TIMEOUT_MS = 10_000;

/**
 * Lets a tool type stop the outside work of a call that has ended with no result. It is tried once and never
 * throws: the call's status does not claim that the work was stopped, so nobody waits for this.
 */
export async function abandon(engine: Engine, call: CallRow): Promise<void> {
  try {
    const tool = await toolOf(engine, call);
    const type = typeOf(engine.catalog.types, tool);
    const tenant = type.abandon && (await engine.tenants.known(call.tenant_id, call.config_version));
    if (!tenant) return;
    const payloads = await densePayloadsOf(call);
    await type.abandon?.({
      call: frozenCall(call, tool, payloads),
      tenant,
      state: payloads.state,
      timeoutMs: TIMEOUT_MS,
      signal: AbortSignal.timeout(TIMEOUT_MS),
      secrets: new SecretReader(engine.platform, tenant, call.user_id),
      traceparent: call.traceparent,
    });
  } catch {
    engine.platform.log.warn({ call: call.id }, 'the work of an ended call could not be stopped');
  }
}
