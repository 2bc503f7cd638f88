// The deliveries table: filling it from the sealed events, leasing its rows, and showing them.
import { eventId } from '../audit/chain.js';
import type { Delivery, DeliveryQuery, DeliveryStatus } from '../contract/notifications.js';
import { notFound, Problem } from '../contract/problem.js';
import type { Page } from '../contract/shapes.js';
import { FINAL_STATUSES } from '../contract/statuses.js';
import type { Database, Rows } from '../db/database.js';
import { ROWS_PER_PART } from '../db/in-parts.js';
import { rowsFor, toPage } from '../db/page.js';
import { backoffSeconds } from '../egress/backoff.js';
import { secondsFromNow, timeText } from '../runtime/time.js';
import type { Author } from '../tenants/change-config.js';
import { recordEvents } from '../tenants/events.js';

const RETRY_SECONDS = 3 * 86_400;
const KEEP_SECONDS = 27 * 86_400;
const BACKOFF = { first: 2, longest: 6 * 3600 };
const EVENTS_PER_ROUND = 2000;
const NOTIFICATIONS_PER_ROUND = 50;

export type Endpoint = Pick<Rows.Notification, 'tenant_id' | 'name'>;
export type Leased = Pick<Rows.Delivery, 'tenant_id' | 'id' | 'attempts' | 'reached'> & { sequence: number };

/** What came of one attempt. */
export interface Attempted {
  delivered: boolean;
  status: number | null;
  error: string | null;
  /** No further attempt can succeed. */
  permanent?: boolean;
  retryAfter?: number;
  /** The recipients that have the mail so far. */
  reached?: string[];
}

/** What an attempt gives when its event turns out not to concern the notification. The delivery is then removed. */
export const NOTHING_TO_SEND = Symbol('nothing to send');
export type Sent = Attempted | typeof NOTHING_TO_SEND;

export function failed(error: string): Attempted {
  return { delivered: false, status: null, error };
}

const ENDINGS = FINAL_STATUSES.map((status) => `'call.${status}'`).join(', ');

// The position moves in the statement that inserts, so each event gives a notification exactly one delivery.
// Notifications are taken at random, so that those which are always behind keep no other waiting.
// A look-up gives none, since the receiver is often the application that made the call.
// People who hear of holds also get their reminders, and a Slack app gets whatever changes a held call's card.
const FAN_OUT = {
  name: 'fan_out_events',
  text: `
    WITH behind AS MATERIALIZED (
      SELECT n.tenant_id, n.name, n.kind, n.events, n.position, h.sequence AS head,
             least(h.sequence, n.position + ${EVENTS_PER_ROUND}) AS reached
      FROM notifications n, LATERAL (SELECT sequence FROM chain_heads WHERE tenant_id = n.tenant_id OFFSET 0) h
      WHERE n.enabled AND h.sequence > n.position
      ORDER BY random() LIMIT ${NOTIFICATIONS_PER_ROUND} FOR NO KEY UPDATE OF n SKIP LOCKED
    ), moved AS (
      UPDATE notifications n SET position = b.reached FROM behind b WHERE (n.tenant_id, n.name) = (b.tenant_id, b.name)
    ), made AS (
      INSERT INTO deliveries (id, tenant_id, notification, sequence, event_type, give_up_at)
      SELECT 'dlv_' || lpad(to_hex(e.sequence), 12, '0') || left(md5(gen_random_uuid()::text), 20),
             b.tenant_id, b.name, e.sequence, e.type, now() + interval '${RETRY_SECONDS} seconds'
      FROM behind b, LATERAL (
        SELECT sequence, type, resource_id FROM events
        WHERE tenant_id = b.tenant_id AND sequence > b.position AND sequence <= b.reached OFFSET 0
      ) e
      WHERE (
          EXISTS (SELECT FROM unnest(b.events) t WHERE t = e.type OR (t LIKE '%*' AND e.type ^@ left(t, -1)))
          OR (b.kind <> 'webhook' AND e.type IN ('approval.reminded', 'approval.escalated')
            AND EXISTS (SELECT FROM unnest(b.events) t WHERE 'approval.requested' ^@ rtrim(t, '*')))
          OR (b.kind = 'slack_app' AND (e.type ^@ 'approval.' OR e.type IN (${ENDINGS}, 'call.resolved'))
            AND (SELECT approval_status FROM calls WHERE id = e.resource_id) IS NOT NULL)
        )
        AND (SELECT fact_of FROM calls WHERE id = e.resource_id) IS NULL
    )
    SELECT coalesce(bool_or(reached < head), false) OR count(*) = ${NOTIFICATIONS_PER_ROUND} AS more,
      EXISTS (SELECT FROM notifications WHERE enabled) AS is_any_enabled
    FROM behind`,
};

const IS_DUE = `status = 'pending' AND due_at <= now() AND (leased_until IS NULL OR leased_until <= now())`;

const FIND_DUE_ENDPOINTS = {
  name: 'find_due_endpoints',
  text: `
    SELECT n.tenant_id, n.name FROM notifications n, LATERAL (
      SELECT FROM deliveries WHERE tenant_id = n.tenant_id AND notification = n.name AND ${IS_DUE}
      ORDER BY due_at LIMIT 1
    ) due WHERE n.enabled AND (n.busy_until > now()) IS NOT TRUE
    ORDER BY random() LIMIT ${ROWS_PER_PART}`,
};

const LEASE = {
  name: 'lease_deliveries',
  text: `
    UPDATE deliveries SET attempts = attempts + 1, leased_until = now() + $4 * interval '1 second'
    WHERE tenant_id = $1 AND id = ANY (ARRAY(
      SELECT id FROM deliveries WHERE tenant_id = $1 AND notification = $2 AND ${IS_DUE}
      ORDER BY due_at LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING tenant_id, id, attempts, reached, sequence::float8`,
};

const IS_HELD = 'tenant_id = $1 AND id = $2 AND attempts = $3 AND leased_until IS NOT NULL';

const RENEW = {
  name: 'renew_delivery',
  text: `UPDATE deliveries SET leased_until = now() + $4 * interval '1 second' WHERE ${IS_HELD}`,
};

const SETTLE = {
  name: 'settle_delivery',
  text: `
    UPDATE deliveries SET leased_until = NULL, response_status = $6, error = $7, reached = $9,
      status = CASE WHEN $4 THEN 'delivered' WHEN $5 OR give_up_at <= now() THEN 'failed' ELSE 'pending' END,
      finished_at = CASE WHEN $4 OR $5 OR give_up_at <= now() THEN now() END,
      due_at = least(give_up_at, now() + $8 * interval '1 second')
    WHERE ${IS_HELD}`,
};

// One that was delivered once and is being sent again stays in the list.
const DROP = {
  name: 'drop_delivery',
  text: `
    WITH dropped AS (DELETE FROM deliveries WHERE ${IS_HELD} AND (response_status IS NULL OR error IS NOT NULL))
    UPDATE deliveries SET leased_until = NULL, status = 'delivered', finished_at = now()
    WHERE ${IS_HELD} AND response_status IS NOT NULL AND error IS NULL`,
};

const FORGET = {
  name: 'forget_deliveries',
  text: `
    DELETE FROM deliveries WHERE (tenant_id, id) IN (
      SELECT tenant_id, id FROM deliveries WHERE give_up_at < now() - interval '${KEEP_SECONDS} seconds'
      ORDER BY give_up_at LIMIT ${EVENTS_PER_ROUND} FOR UPDATE SKIP LOCKED
    ) RETURNING true`,
};

/** As in the statement that fans events out. */
export function listensFor({ events }: Pick<Rows.Notification, 'events'>, type: string): boolean {
  return events.some((wanted) =>
    wanted.endsWith('*') ? type.startsWith(wanted.slice(0, -1)) : wanted === type,
  );
}

/** `more` says whether further events are waiting. */
export async function fanOut(db: Database): Promise<{ more: boolean; isAnyEnabled: boolean }> {
  const [round] = await db.run<{ more: boolean; is_any_enabled: boolean }>(FAN_OUT);
  return { more: round?.more ?? false, isAnyEnabled: round?.is_any_enabled ?? false };
}

/** Removes deliveries that are 30 days old, and says whether there may be more. */
export async function forgetDeliveries(db: Database): Promise<boolean> {
  return (await db.run(FORGET)).length === EVENTS_PER_ROUND;
}

export function findDueEndpoints(db: Database): Promise<Endpoint[]> {
  return db.run(FIND_DUE_ENDPOINTS);
}

export function leaseDeliveries(
  db: Database,
  endpoint: Endpoint,
  most: number,
  seconds: number,
): Promise<Leased[]> {
  return db.run(LEASE, [endpoint.tenant_id, endpoint.name, most, seconds]);
}

export async function renewDelivery(
  db: Database,
  { tenant_id, id, attempts }: Leased,
  seconds: number,
): Promise<void> {
  await db.run(RENEW, [tenant_id, id, attempts, seconds]);
}

export async function settleDelivery(db: Database, delivery: Leased, sent: Sent): Promise<void> {
  const { tenant_id, id, attempts } = delivery;
  if (sent === NOTHING_TO_SEND) return void (await db.run(DROP, [tenant_id, id, attempts]));
  const { delivered, permanent = false, status, error, retryAfter = 0, reached = delivery.reached } = sent;
  const wait = Math.max(retryAfter, backoffSeconds(attempts, BACKOFF));
  await db.run(SETTLE, [tenant_id, id, attempts, delivered, permanent, status, error, wait, reached]);
}

export async function listDeliveries(
  db: Database,
  tenantId: string,
  query: DeliveryQuery,
): Promise<Page<Delivery>> {
  const { notification, status, cursor } = query;
  const rows = await db.prisma.delivery.findMany({
    where: { tenant_id: tenantId, notification, status, id: { lt: cursor } },
    orderBy: { id: 'desc' },
    take: rowsFor(query),
  });
  return toPage(rows, query, ({ id }) => id, show);
}

export function resendDelivery(db: Database, { tenant, subject }: Author, id: string): Promise<Delivery> {
  const where = { tenant_id_id: { tenant_id: tenant.id, id } };
  return db.prisma.$transaction(async (tx) => {
    const found = await tx.delivery.findUnique({ where, include: { endpoint: true } });
    if (!found) throw notFound('delivery', id);
    const { notification } = found;
    if (!found.endpoint.enabled) {
      throw new Problem(
        'conflict',
        `The notification ${notification} is disabled. PUT it with "enabled": true first.`,
      );
    }
    await recordEvents(tx, tenant.id, subject, [{ type: 'delivery.resent', id, data: { notification } }]);
    const again = { due_at: new Date(), give_up_at: secondsFromNow(RETRY_SECONDS), leased_until: null };
    return show(
      await tx.delivery.update({
        where,
        data: { ...again, status: 'pending', finished_at: null, reached: [] },
      }),
    );
  });
}

function show(row: Rows.Delivery): Delivery {
  return {
    id: row.id,
    notification: row.notification,
    event_id: eventId(Number(row.sequence)),
    event_type: row.event_type,
    status: row.status as DeliveryStatus,
    attempts: row.attempts,
    response_status: row.response_status,
    error: row.error,
    next_attempt_at: row.status === 'pending' ? row.due_at.toISOString() : null,
    created_at: row.created_at.toISOString(),
    finished_at: timeText(row.finished_at),
  };
}
