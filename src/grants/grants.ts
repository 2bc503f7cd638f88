import { type Caller, type GrantBounds, visibleGrants } from '../access/caller.js';
import type { Grant, GrantQuery, Remember } from '../contract/grants.js';
import { notFound } from '../contract/problem.js';
import type { Page } from '../contract/shapes.js';
import type { Database, Rows, Statement, StatementRunner } from '../db/database.js';
import { groupCommit } from '../db/group-commit.js';
import { ROWS_PER_PART } from '../db/in-parts.js';
import { InputRows } from '../db/input-rows.js';
import { rowsFor, toPage } from '../db/page.js';
import { canonicalJson, type JsonObject } from '../json/index.js';
import { sha256 } from '../runtime/digest.js';
import { newId } from '../runtime/ids.js';
import { secondsFromNow } from '../runtime/time.js';
import { recordEvents } from '../tenants/events.js';

/** A call, as far as a grant is concerned. */
export interface Grantable {
  tenantId: string;
  tool: string;
  toolVersion: number;
  pins: string | null;
  arguments: JsonObject;
  context: JsonObject;
  /** Who or what each scope stands for in this call. */
  holders: Record<Remember['scope'], string | null>;
}

export interface GrantOrigin {
  askIds: string[];
  callId: string;
  grantedBy: string;
  bounds: GrantBounds;
}

export type NewGrant = Omit<Rows.Grant, 'created_at'>;

/** A statement, so that it can commit together with the approval that makes the grant. */
const STORE_GRANT: Statement = {
  name: 'store_grant',
  text: `
    WITH stored AS (
      INSERT INTO grants (id, tenant_id, scope, holder, match, tool, tool_version, pins, fingerprint, ask_ids,
        user_id, session_id, call_id, created_by, expires_at)
      SELECT id, tenant_id, scope, holder, match, tool, tool_version, pins, fingerprint, ask_ids,
        user_id, session_id, call_id, created_by, expires_at
      FROM json_populate_record(NULL::grants, $1)
      RETURNING id, tenant_id, scope, match, tool, call_id, created_by
    )
    INSERT INTO unsealed_events (tenant_id, type, actor, resource_id, data)
    SELECT tenant_id, 'grant.created', created_by, id,
      jsonb_build_object('id', id, 'scope', scope, 'match', match, 'tool', tool, 'call_id', call_id)::text
    FROM stored`,
};

export function newGrant(
  call: Grantable,
  { scope, match, expires_in }: Remember,
  { askIds, callId, grantedBy, bounds }: GrantOrigin,
): NewGrant {
  return {
    id: newId('grant'),
    tenant_id: call.tenantId,
    scope,
    holder: call.holders[scope] ?? '',
    match,
    tool: call.tool,
    tool_version: call.toolVersion,
    pins: call.pins,
    fingerprint: match === 'exact' ? fingerprintOf(call) : null,
    ...bounds,
    ask_ids: askIds,
    call_id: callId,
    created_by: grantedBy,
    expires_at: secondsFromNow(expires_in),
  };
}

export async function storeGrant(runner: StatementRunner, grant: NewGrant): Promise<void> {
  await runner.run(STORE_GRANT, [JSON.stringify(grant)]);
}

/** A grant, as far as judging a call needs it. */
export type CoveringGrant = Pick<Rows.Grant, 'id' | 'ask_ids'>;

const CALLS = new InputRows({
  tenant_id: 'text',
  tool: 'text',
  tool_version: 'int',
  pins: 'text',
  fingerprint: 'text',
  subject: 'text',
  user: 'text',
  session: 'text',
});

// To miss a grant beyond the limit is safe: a person is asked.
const FIND_COVERING: Statement = {
  name: 'find_covering_grants',
  text: `
    SELECT array_to_json(ARRAY(
      SELECT json_build_object('id', id, 'ask_ids', ask_ids) FROM grants
      WHERE tenant_id = call.tenant_id AND tool = call.tool AND holder = ANY (ARRAY[call.subject, call.user, call.session])
        AND (scope, holder) IN (('subject', call.subject), ('user', call.user), ('session', call.session))
        AND tool_version = call.tool_version AND pins IS NOT DISTINCT FROM call.pins
        AND (fingerprint IS NULL OR fingerprint = call.fingerprint)
        AND (user_id IS NULL OR user_id = call.user) AND (session_id IS NULL OR session_id = call.session)
        AND expires_at > statement_timestamp()
      LIMIT ${ROWS_PER_PART}
    )) AS grants FROM (${CALLS.sql}) call`,
};

/**
 * Makes the function that finds the live grants which cover a call. They are never cached, so a revoked one is gone
 * at once. Searches that arrive together share a statement.
 */
export function grantFinder(db: Database): (call: Grantable) => Promise<CoveringGrant[]> {
  const find = groupCommit(async (calls: object[]) => {
    const rows = await db.run<{ grants: CoveringGrant[] }>(FIND_COVERING, CALLS.values(calls));
    return rows.map(({ grants }) => grants);
  });
  return (call) => {
    const { tenantId: tenant_id, tool, toolVersion: tool_version, pins, holders } = call;
    return find({ tenant_id, tool, tool_version, pins, fingerprint: fingerprintOf(call), ...holders });
  };
}

export async function listGrants(db: Database, caller: Caller, query: GrantQuery): Promise<Page<Grant>> {
  const rows = await db.prisma.grant.findMany({
    where: { ...grantsVisibleTo(caller), tool: query.tool, id: { lt: query.cursor } },
    orderBy: { id: 'desc' },
    take: rowsFor(query),
  });
  return toPage(rows, query, (row) => row.id, showGrant);
}

export async function readGrant(db: Database, caller: Caller, id: string): Promise<Grant> {
  const row = await db.prisma.grant.findFirst({ where: { ...grantsVisibleTo(caller), id } });
  if (!row) throw notFound('grant', id);
  return showGrant(row);
}

export async function revokeGrant(db: Database, caller: Caller, id: string): Promise<void> {
  await db.prisma.$transaction(async (tx) => {
    const { count } = await tx.grant.deleteMany({ where: { ...grantsVisibleTo(caller), id } });
    if (count === 0) throw notFound('grant', id);
    await recordEvents(tx, caller.tenant.id, caller.subject, [{ type: 'grant.deleted', id }]);
  });
}

function grantsVisibleTo(caller: Caller): Rows.Prisma.GrantWhereInput {
  return { ...visibleGrants(caller), expires_at: { gt: new Date() } };
}

function fingerprintOf(call: Grantable): string {
  return sha256(canonicalJson([call.arguments, call.context, call.holders.user]));
}

function showGrant(row: Rows.Grant): Grant {
  return {
    id: row.id,
    scope: row.scope as Grant['scope'],
    holder: row.holder,
    user_id: row.user_id,
    session_id: row.session_id,
    match: row.match as Grant['match'],
    tool: row.tool,
    tool_version: row.tool_version,
    call_id: row.call_id,
    created_by: row.created_by,
    created_at: row.created_at.toISOString(),
    expires_at: row.expires_at.toISOString(),
  };
}
