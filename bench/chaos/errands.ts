import type { Call } from '../../src/contract/calls.js';
import type { TestTenant } from '../../test/support/tenant.js';
import type { PatientApi } from './api.js';
import type { Arguments, Errand, Kind } from './history.js';

const STUCK_AFTER_MS = 120_000;
const WAIT = 'wait=5&until=pending_approval,awaiting_result';

export interface Plan {
  kind: Kind;
  tenant: TestTenant;
  arguments: Arguments;
}

/** Makes one call, plays whoever it needs, and follows it to its end. */
export async function runErrand(api: PatientApi, plan: Plan): Promise<Errand> {
  const errand: Errand = { kind: plan.kind, arguments: plan.arguments, startedAt: performance.now() };
  try {
    const { status, result } = await follow(api, plan, errand);
    errand.status = status;
    errand.result = result;
  } catch (error) {
    errand.trouble = error instanceof Error ? error.message : String(error);
  }
  errand.endedAt = performance.now();
  return errand;
}

async function follow(
  api: PatientApi,
  { kind, tenant, arguments: args }: Plan,
  errand: Errand,
): Promise<Call> {
  const { key } = tenant.agent;
  const tool = ['approve', 'edit', 'reject'].includes(kind) ? 'refund' : kind;
  const body = { tool, arguments: args };
  let call = await api.send<Call>(`POST /v1/calls?${WAIT}`, { key, body, idempotencyKey: args.ticket });
  errand.callId = call.id;

  async function decide(id: string): Promise<void> {
    if (kind === 'edit') errand.arguments = { ...args, cents: args.cents + 1 };
    if (kind !== 'reject') errand.approvedAt ??= performance.now();
    await api.send(`POST /v1/approvals/${id}/${kind === 'reject' ? 'reject' : 'approve'}`, {
      key: tenant.reviewer.key,
      body: kind === 'edit' ? { arguments: errand.arguments } : {},
    });
  }

  while (call.finished_at === null) {
    if (performance.now() - errand.startedAt > STUCK_AFTER_MS) throw new Error(`It stayed ${call.status}.`);
    if (call.status === 'pending_approval') await decide(call.id);
    if (kind === 'client' && call.status === 'awaiting_result') {
      await api.send(`POST /v1/calls/${call.id}/result`, { key, body: { result: args } });
    }
    const childMayBeHeld = kind === 'agent' && errand.approvedAt === undefined;
    if (childMayBeHeld) {
      const route = `GET /v1/calls?parent_id=${call.id}&status=pending_approval`;
      for (const child of (await api.send<{ data: Call[] }>(route, { key })).data) await decide(child.id);
    }
    call = await api.send(`GET /v1/calls/${call.id}?wait=${childMayBeHeld ? 0.2 : 5}`, { key });
  }
  return call;
}
