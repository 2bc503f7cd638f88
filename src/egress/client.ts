import { LRUCache } from 'lru-cache';
import type { Agent } from 'undici';
import { afterIoFor } from '../runtime/after-io.js';
import { NO_TENANT } from '../runtime/memory.js';
import { parseAllowList } from './allow-list.js';
import type { Egress, OutboundRequest, OutboundResponse } from './egress.js';
import { Exchange, type StreamedReply } from './exchange.js';
import { createFetcher } from './fetcher.js';
import { createGuardedAgent } from './guarded-agent.js';
import { sendFollowing } from './redirects.js';
import { limitsOf } from './reply-body.js';

const MAX_ALLOW_LISTS = 1000;

interface EgressOptions {
  /** What every tenant may reach beyond public addresses. */
  allow: readonly string[];
  /** The URL of an HTTP proxy that every request goes through. */
  proxy?: string;
}

/** It throws if an entry of `allow` is bad. */
export function createEgress({ allow, proxy }: EgressOptions): Egress {
  const everyone = parseAllowList(allow);
  // An address is checked only when it is dialled, so tenants share connections only if they share a list.
  const agents = new LRUCache<string, Agent>({ max: MAX_ALLOW_LISTS });

  function agentFor(tenantAllow: readonly string[] = []): Agent {
    const key = tenantAllow.join(' ');
    let agent = agents.get(key);
    if (!agent) {
      // An evicted agent is not closed: it may be amid a redirect, and its connections end when idle.
      agent = createGuardedAgent([...everyone, ...parseAllowList(tenantAllow)], proxy);
      agents.set(key, agent);
    }
    return agent;
  }

  return {
    async request(request: OutboundRequest): Promise<OutboundResponse> {
      const exchange = new Exchange(request);
      try {
        const reply = await sendFollowing(exchange, agentFor(request.tenantAllow), request);
        const response = await (reply.status < 300 ? readWhole : readOrDoWithout)(reply, request);
        await afterIoFor(request.memory?.tenantId ?? NO_TENANT);
        return response;
      } catch (error) {
        throw exchange.explain(error);
      } finally {
        exchange.finish();
      }
    },

    fetcher: (limits) => createFetcher(() => agentFor(limits.tenantAllow), limits),

    dispatcher: agentFor,

    async close(): Promise<void> {
      const open = [...agents.values()];
      agents.clear();
      await Promise.all(open.map((agent) => agent.destroy()));
    },
  };
}

async function readWhole(reply: StreamedReply, request: OutboundRequest): Promise<OutboundResponse> {
  const { status, headers, url } = reply;
  const { body, truncated } = await reply.body.read(limitsOf(headers, request));
  return { status, headers, url, body, truncated, damaged: reply.body.damaged };
}

/** A status that is not 2xx says what became of the request, whether or not its explanation arrives. */
function readOrDoWithout(reply: StreamedReply, request: OutboundRequest): Promise<OutboundResponse> {
  const { status, headers, url } = reply;
  return readWhole(reply, request).catch(() => {
    return { status, headers, url, body: Buffer.alloc(0), truncated: false, damaged: true };
  });
}
