import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../contract/problem.js';
import type { Database, Rows } from '../../db/database.js';
import { Prisma } from '../../db/generated/client.js';
import { deleteInParts } from '../../db/in-parts.js';
import { isOutage } from '../../db/outage.js';
import {
  type Endpoint,
  failed,
  fanOut,
  findDueEndpoints,
  forgetDeliveries,
  type Leased,
  leaseDeliveries,
  NOTHING_TO_SEND,
  renewDelivery,
  type Sent,
  settleDelivery,
} from '../../notifications/deliveries.js';
import { blockLane, type Lane, takeLane } from '../../notifications/lanes.js';
import { type SendParts, send } from '../../notifications/send.js';
import { SECONDS_BETWEEN_MESSAGES } from '../../notifications/slack/cards.js';
import { faultOf } from '../../runtime/fault.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import type { Duty } from './duty.js';

const WEBHOOKS_AT_ONCE = 8;
const REST_MS = 1000;
const LONGEST_PAUSE_SECONDS = 3600;

/** Each endpoint is served by a loop of its own, which the duty does not wait for. So a dead one delays no other. */
export function notifyDuty(parts: SendParts & { tenants: TenantCache; leaseSeconds: number }): Duty {
  const {
    platform: { db, log },
    tenants,
    leaseSeconds,
  } = parts;
  const loops = new Map<string, Promise<void>>();

  function logFault(error: unknown): void {
    log[isOutage(error) ? 'debug' : 'error']({ fault: faultOf(error) }, 'cannot notify');
  }

  async function drain(endpoint: Endpoint, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const tenant = await tenants.current(endpoint.tenant_id);
      const notification = await db.prisma.notification.findUnique({ where: { tenant_id_name: endpoint } });
      if (!tenant || !notification?.enabled) return;
      if (tenant.suspended) return sleep(REST_MS);
      const goesOn = await (notification.kind === 'webhook' ? sendSeveral : sendInTurn)(tenant, notification);
      if (!goesOn) return;
    }
  }

  async function sendSeveral(tenant: Tenant, notification: Rows.Notification): Promise<boolean> {
    const leased = await leaseDeliveries(db, notification, WEBHOOKS_AT_ONCE, leaseSeconds);
    if (leased.length === 0) return false;
    const sent = await Promise.all(leased.map((delivery) => attempt(tenant, notification, delivery)));
    // A long backlog must not hammer an endpoint that is down.
    return sent.some((one) => one === NOTHING_TO_SEND || one.delivered) || sleep(REST_MS, false);
  }

  /** Slack and mail servers limit their senders, and people read in order. */
  async function sendInTurn(tenant: Tenant, notification: Rows.Notification): Promise<boolean> {
    const lane = await takeLane(db, notification, leaseSeconds);
    if (!lane) return false;
    const [delivery] = await leaseDeliveries(db, notification, 1, leaseSeconds);
    const sent = delivery && (await attempt(tenant, notification, delivery, lane));
    const pause = sent ? pauseAfter(notification, sent) : 0;
    await blockLane(db, lane, pause);
    // After a longer pause, the duty finds the lane again.
    if (!sent || pause > SECONDS_BETWEEN_MESSAGES) return false;
    return pause === 0 || sleep(pause * 1000, true);
  }

  async function attempt(
    tenant: Tenant,
    notification: Rows.Notification,
    delivery: Leased,
    lane?: Lane,
  ): Promise<Sent> {
    let renewing: Promise<unknown> | undefined;
    const renewal = setInterval(
      () => {
        const renewals = [
          renewing,
          renewDelivery(db, delivery, leaseSeconds),
          lane && blockLane(db, lane, leaseSeconds),
        ];
        renewing = Promise.all(renewals).catch(logFault);
      },
      (leaseSeconds * 1000) / 4,
    );
    const sent = await send(parts, tenant, notification, delivery).catch((error): Sent => {
      if (error instanceof Problem) return failed(error.message);
      logFault(error);
      return failed("Toolbooth failed. The server's log has the cause.");
    });
    clearInterval(renewal);
    // A renewal that came after the lane was given back would block it for a whole lease.
    await renewing;
    await settleDelivery(db, delivery, sent);
    return sent;
  }

  return {
    name: 'notify',
    everyMs: 250,
    async run(signal) {
      for (let more = true; more && !signal.aborted; ) {
        const round = await fanOut(db);
        // An installation that notifies nobody need not look four times a second.
        if (!round.isAnyEnabled) return sleep(REST_MS, undefined, { signal }).catch(() => {});
        more = round.more;
        for (const endpoint of await findDueEndpoints(db)) {
          const key = `${endpoint.tenant_id} ${endpoint.name}`;
          if (loops.has(key)) continue;
          loops.set(
            key,
            drain(endpoint, signal)
              .catch(logFault)
              .finally(() => loops.delete(key)),
          );
        }
      }
    },
    finish: () => Promise.all(loops.values()),
  };
}

/** In seconds. Slack's `Retry-After` is for all of a sender's messages, and not just the one. */
function pauseAfter({ kind }: Rows.Notification, sent: Sent): number {
  if (sent === NOTHING_TO_SEND) return 0;
  if (kind === 'email') return sent.delivered ? 0 : REST_MS / 1000;
  return Math.max(SECONDS_BETWEEN_MESSAGES, Math.min(sent.retryAfter ?? 0, LONGEST_PAUSE_SECONDS));
}

export function forgetDeliveriesDuty(db: Database): Duty {
  return {
    name: 'forget deliveries',
    everyMs: 60_000,
    async run(signal) {
      for (let more = true; more && !signal.aborted; ) more = await forgetDeliveries(db);
      for (const table of ['slack_cards', 'slack_signatures'])
        await deleteInParts(db.prisma, table, Prisma.sql`expires_at < ${new Date()}`, signal);
    },
  };
}
