import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Hosts = { name: string } | { range: [ipaddr.IPv4 | ipaddr.IPv6, number] };

export type AllowList = readonly (Hosts & { port: number | undefined })[];

/** The last label starts with a letter, so that a mistyped address is not taken for a name. */
const HOST_NAME = /^(?:\*\.)?(?:[a-z0-9_-]+\.)*(?:[a-z_][a-z0-9_-]*)$|^[0-9]+[a-z_-][a-z0-9_-]*$/;

/** Reads entries such as `db.internal`, `*.svc.local:8080`, `10.0.0.0/8` and `[::1]:3000`. */
export function parseAllowList(entries: readonly string[]): AllowList {
  return entries.map((entry) => {
    const { host, port } = splitPort(entry.trim().toLowerCase());
    const hosts = parseHosts(host);
    if (!hosts || (port !== undefined && (port < 1 || port > 65_535))) {
      throw new Error(
        `${JSON.stringify(entry)} is not a host name, an IP address or a CIDR range, with an optional :port. ` +
          'Write it like api.internal, 127.0.0.1:9000, 10.0.0.0/8 or [::1]:9000.',
      );
    }
    return { ...hosts, port };
  });
}

function splitPort(entry: string): { host: string; port: number | undefined } {
  const [, host = entry, port] = (isIP(entry) ? null : /^(.*):(\d+)$/.exec(entry)) ?? [];
  return { host: host.replace(/^\[([^\]]*)\]/, '$1'), port: port === undefined ? undefined : Number(port) };
}

function parseHosts(host: string): Hosts | null {
  const [address = '', bits] = host.split('/');
  if (!isIP(address)) {
    const name = host.replace(/\.$/, '');
    return HOST_NAME.test(name) ? { name } : null;
  }
  if (bits !== undefined) return ipaddr.isValidCIDR(host) ? { range: ipaddr.parseCIDR(host) } : null;
  const single = ipaddr.process(address);
  return { range: [single, single.kind() === 'ipv4' ? 32 : 128] };
}
