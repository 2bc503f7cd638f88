import type { StoredTool } from '../catalog/catalog.js';
import { CallFailure } from '../contract/call-error.js';
import type { Call } from '../contract/calls.js';
import { createGrant } from '../grants/grants.js';
import { fromColumn, type JsonValue, toColumn } from '../json/index.js';
import type { Tenant } from '../tenants/tenant.js';
import type { Host } from '../tool-types/host.js';
import { type Ballot, mayDecide } from './ballots.js';
import type { CallRow } from './call-row.js';
import { cancel } from './cancel.js';
import { spawn } from './children.js';
import type { Engine } from './engine.js';
import { callForModel } from './for-model.js';
import { grantable, weigh } from './gate/judge.js';
import { type Standing, standingWithin } from './gate/standing.js';
import { offer, offeredTools, offerFilter, searchTools } from './offer.js';
import { findCalls } from './read.js';

/** What one running call's tool type may ask of the catalog and of other calls. */
export function hostFor(engine: Engine, tenant: Tenant, call: CallRow, tool: StoredTool): Host {
  const standing = (): Standing => standingWithin(tenant, call, tool.type === 'agent');
  const { tenant_id } = call;

  async function related(id: string): Promise<CallRow | undefined> {
    const other = /^call_\w{26}$/.test(id) ? await engine.reader.find(tenant_id, id) : undefined;
    const shares = (field: 'user_id' | 'session_id'): boolean =>
      call[field] === null || call[field] === other?.[field];
    return other?.subject === call.subject && shares('user_id') && shares('session_id') ? other : undefined;
  }

  const shown = async (row: CallRow | undefined): Promise<Call | null> =>
    row ? callForModel(engine, row) : null;
  const allShown = (rows: CallRow[]): Promise<Call[]> =>
    Promise.all(rows.map((row) => callForModel(engine, row)));

  return {
    offeredTools: (select) => offeredTools(engine, standing(), select),
    searchTools: (query, limit) => searchTools(engine, standing(), query, limit),

    async findTool(name) {
      const tool = /^[\w.-]{1,128}$/.test(name) ? await engine.catalog.find(tenant, name) : undefined;
      return tool && (await offerFilter(engine, standing()))(tool) ? offer(engine, tenant, tool) : null;
    },

    readCall: async (id) => shown(await related(id)),
    readState: async (id) => fromColumn<JsonValue>((await related(id))?.state ?? null),

    async children(step) {
      const where = { tenant_id, parent_id: call.id, step };
      return allShown(await findCalls(engine, { where, orderBy: { position: 'asc' } }));
    },

    spawn: async (request, state) => callForModel(engine, await spawn(engine, call, request, state)),

    async spawned() {
      const { parent_id, subject, user_id, session_id } = call;
      const where = { tenant_id, parent_id, subject, user_id, session_id, spawned_by: { not: null } };
      return allShown((await findCalls(engine, { where, orderBy: { id: 'desc' }, take: 200 })).reverse());
    },

    isSpawned: async (id) => Boolean((await related(id))?.spawned_by),

    async cancel(id) {
      const other = await related(id);
      return shown(other && (await cancel(engine, other, call.subject)));
    },

    grantSession: (names, expiresIn) => grantSession(engine, standing(), call, names, expiresIn),
  };
}

async function grantSession(
  engine: Engine,
  standing: Standing,
  call: CallRow,
  names: string[],
  expires_in: number,
): ReturnType<Host['grantSession']> {
  const approvers = fromColumn<Ballot[]>(call.votes) ?? [];
  const [grantor] = approvers;
  if (!grantor || !standing.session)
    throw new CallFailure('permission', 'Only a person can grant a session permissions.');
  const grants: { id: string; tool: string }[] = [];
  for (const name of names) {
    const tool = await engine.catalog.find(standing.tenant, name);
    if (!tool || tool.hidden) continue;
    const resolved = await engine.catalog.resolve(standing.tenant, tool);
    // With no arguments, a rule about arguments fails to evaluate, and so cannot be granted.
    const { asks } = await weigh(engine, standing, { tool, resolved, arguments: {} });
    const lifted = asks.filter(
      (ask) => ask.grantable && approvers.some(({ groups }) => mayDecide(ask, groups)),
    );
    if (lifted.length === 0) continue;
    const covered = grantable(standing, { tool, pins: toColumn(resolved.pins), arguments: {} });
    const origin = { askIds: lifted.map(({ id }) => id), callId: call.id, grantedBy: grantor.subject };
    const { id } = await createGrant(
      engine.db,
      covered,
      { scope: 'session', match: 'tool', expires_in },
      origin,
    );
    grants.push({ id, tool: tool.name });
  }
  return grants;
}
