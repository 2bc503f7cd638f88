import { CallFailure } from '../../contract/call-error.js';
import { readInParts } from '../../db/in-parts.js';
import { isOutage } from '../../db/outage.js';
import { type Attempted, failed } from '../../notifications/deliveries.js';
import { SlackApp, tokenFault } from '../../notifications/slack/app.js';
import { answerInteraction, type InteractionParts } from '../../notifications/slack/interactions.js';
import { keepSocket, type SocketHandlers } from '../../notifications/slack/socket.js';
import { sha256 } from '../../runtime/digest.js';
import { faultOf } from '../../runtime/fault.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import type { Duty } from './duty.js';

/** The notifications of one tenant that have the same app token. */
type Sharing = [SlackApp, ...SlackApp[]];

interface Socket {
  apps: Sharing;
  /** Of its last try: null if that connected. */
  failure?: Attempted | null;
  stopping: AbortController;
  stopped?: Promise<void>;
}

/**
 * Every worker keeps a socket to every Slack app, and Slack sends each click down one of them. So when a process
 * dies, the others are already there.
 */
export function slackSocketsDuty(parts: InteractionParts & { tenants: TenantCache }): Duty {
  const { platform, db, tenants } = parts;
  const sockets = new Map<string, Socket>();

  async function findWanted(): Promise<Map<string, Sharing>> {
    const enabled = await readInParts(
      ({ after, take }) => {
        const [tenant_id = '', name = ''] = after.split(' ');
        const OR = [{ tenant_id: { gt: tenant_id } }, { tenant_id, name: { gt: name } }];
        const where = { enabled: true, kind: 'slack_app', OR };
        return db.prisma.notification.findMany({
          where,
          orderBy: [{ tenant_id: 'asc' }, { name: 'asc' }],
          take,
        });
      },
      (row) => `${row.tenant_id} ${row.name}`,
    );
    // Loading it blocks the event loop, which would otherwise come out of the three seconds of a first click over HTTP.
    if (enabled.length > 0) await import('@slack/web-api');
    const rows = enabled.filter(({ app_token }) => app_token !== null);
    const owners = await Promise.all(rows.map(({ tenant_id }) => tenants.current(tenant_id)));
    const wanted = new Map<string, Sharing>();
    for (const [index, row] of rows.entries()) {
      const tenant = owners[index];
      if (!tenant || tenant.suspended) continue;
      const app = new SlackApp(platform, tenant, row);
      const token = await app.credential('app_token').catch((error: unknown) => {
        if (!(error instanceof CallFailure)) throw error;
        return report([app], failed(error.message));
      });
      if (token === undefined) continue;
      const key = `${tenant.id} ${sha256(token)} ${tenant.limits.egress_allow}`;
      wanted.set(key, [app, ...(wanted.get(key) ?? [])]);
    }
    return wanted;
  }

  function open(apps: Sharing): Socket {
    const socket: Socket = { apps, stopping: new AbortController() };
    const handlers: SocketHandlers = {
      answer: (payload) => answerInteraction(parts, socket.apps[0], payload),
      onTried(failure) {
        socket.failure = failure;
      },
      onFault: (error) =>
        platform.log[isOutage(error) ? 'debug' : 'warn'](
          { fault: faultOf(error) },
          "a fault on Slack's socket",
        ),
    };
    socket.stopped = keepSocket(apps[0], handlers, socket.stopping.signal);
    return socket;
  }

  return {
    name: 'keep sockets to Slack',
    everyMs: 1000,
    async run() {
      const wanted = await findWanted();
      for (const [key, { stopping }] of sockets) {
        if (wanted.has(key)) continue;
        stopping.abort();
        sockets.delete(key);
      }
      for (const [key, apps] of wanted) {
        const socket = sockets.get(key) ?? open(apps);
        socket.apps = apps;
        sockets.set(key, socket);
        if (socket.failure !== undefined) await report(apps, socket.failure);
      }
    },
    finish() {
      for (const { stopping } of sockets.values()) stopping.abort();
      return Promise.all([...sockets.values()].map(({ stopped }) => stopped));
    },
  };
}

async function report(apps: SlackApp[], failure: Attempted | null): Promise<undefined> {
  const socket_fault = failure && tokenFault('app_token', failure);
  for (const app of apps)
    if (app.notification.socket_fault !== socket_fault) await app.note({ socket_fault });
}
