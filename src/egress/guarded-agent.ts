import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { Agent, buildConnector, Pool } from 'undici';
import { classifyAddress, type Destination, mayDial } from './address-rules.js';
import type { AllowList } from './allow-list.js';
import { EgressError } from './egress.js';

const CONNECT_TIMEOUT_MS = 10_000;

/**
 * For a server that does not say how long it keeps an idle connection; some wait only two seconds. A request
 * written just as the server closes could not be told from one that it carried out.
 */
const IDLE_TIMEOUT_MS = 1500;

/** Keep-alive pools whose every connection was checked against one allow-list when it was dialled. */
export function createGuardedAgent(allowList: AllowList): Agent {
  return new Agent({
    factory: (origin) =>
      new Pool(origin, {
        connect: guardedConnector(new URL(origin), allowList),
        keepAliveTimeout: IDLE_TIMEOUT_MS,
        headersTimeout: 0,
        bodyTimeout: 0,
      }),
  });
}

function guardedConnector(origin: URL, allowList: AllowList): buildConnector.connector {
  const port = Number(origin.port || (origin.protocol === 'https:' ? 443 : 80));
  const hostname = origin.hostname.replace(/^\[|\]$/g, '');
  const literal = { hostname, address: hostname, port };
  // Node dials an IP literal without calling the lookup hook.
  if (isIP(hostname) && !mayDial(literal, allowList)) {
    return (_options, callback) => queueMicrotask(() => callback(blocked(origin, literal), null));
  }

  const guardedLookup: LookupFunction = (name, options, callback) => {
    lookup(name, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const open = found.filter(({ address }) => mayDial({ hostname, address, port }, allowList));
      const [first] = open;
      if (!first) return callback(blocked(origin, { hostname, address: found[0]?.address ?? '', port }), []);
      return options.all ? callback(null, open) : callback(null, first.address, first.family);
    });
  };
  return buildConnector({ lookup: guardedLookup, timeout: CONNECT_TIMEOUT_MS });
}

/** Names the kind of address but not the address, which would map the operator's network for a tenant. */
function blocked(origin: URL, { address, port }: Destination): EgressError {
  return new EgressError(
    'blocked',
    false,
    `${origin.host} is at a ${classifyAddress(address)} address, which Toolbooth does not reach by default. ` +
      `The operator can open it by adding ${origin.hostname}:${port} to TOOLBOOTH_EGRESS_ALLOW, ` +
      "or to this tenant's limits.egress_allow.",
  );
}
