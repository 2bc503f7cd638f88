// Which addresses a tenant may reach. Nothing here opens a socket.
import ipaddr from 'ipaddr.js';
import type { AllowList } from './allow-list.js';

export type AddressKind = 'public' | 'loopback' | 'private' | 'link-local' | 'reserved';

const KINDS: Readonly<Record<string, AddressKind>> = {
  unicast: 'public',
  loopback: 'loopback',
  private: 'private',
  carrierGradeNat: 'private',
  uniqueLocal: 'private',
  linkLocal: 'link-local',
};

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');

/** IPv6 ranges that lead to an IPv4 address, and the byte at which that address starts. */
const IPV4_CARRIERS = [
  { range: ipaddr.IPv6.parseCIDR('::ffff:0:0/96'), offset: 12 }, // IPv4-mapped
  { range: ipaddr.IPv6.parseCIDR('::ffff:0:0:0/96'), offset: 12 }, // IPv4-translated
  { range: ipaddr.IPv6.parseCIDR('64:ff9b::/96'), offset: 12 }, // NAT64
  { range: ipaddr.IPv6.parseCIDR('2002::/16'), offset: 2 }, // 6to4
];

/** Azure's host agent stands on a public address, but is reachable only from inside a machine. */
const AZURE_HOST_AGENT = '168.63.129.16';

export function classifyAddress(address: string): AddressKind {
  return ipaddr.isValid(address) ? classify(ipaddr.parse(address)) : 'reserved';
}

function classify(address: ipaddr.IPv4 | ipaddr.IPv6): AddressKind {
  if (address instanceof ipaddr.IPv4) {
    return address.toString() === AZURE_HOST_AGENT ? 'reserved' : (KINDS[address.range()] ?? 'reserved');
  }
  const offset = IPV4_CARRIERS.find(({ range }) => address.match(range))?.offset;
  if (offset !== undefined) return classify(new ipaddr.IPv4(address.toByteArray().slice(offset, offset + 4)));
  const kind = KINDS[address.range()] ?? 'reserved';
  return kind === 'public' && !address.match(GLOBAL_UNICAST) ? 'reserved' : kind;
}

export interface Destination {
  /** As the URL names it. */
  hostname: string;
  /** What the name resolved to: the address that would really be dialled. */
  address: string;
  port: number;
}

export function mayDial(destination: Destination, allowList: AllowList): boolean {
  if (classifyAddress(destination.address) === 'public') return true;
  return allowList.some(
    (entry) =>
      (entry.port === undefined || entry.port === destination.port) &&
      ('range' in entry
        ? inRange(destination.address, entry.range)
        : nameMatches(entry.name, destination.hostname)),
  );
}

function inRange(address: string, range: [ipaddr.IPv4 | ipaddr.IPv6, number]): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.kind() === range[0].kind() && parsed.match(range);
}

function nameMatches(pattern: string, hostname: string): boolean {
  const name = hostname.toLowerCase().replace(/\.$/, '');
  return pattern.startsWith('*.') ? name.endsWith(pattern.slice(1)) : name === pattern;
}
