import { describe, expect, test } from 'vitest';
import { classifyAddress, mayDial } from '../../src/egress/address-rules.js';
import { parseAllowList } from '../../src/egress/allow-list.js';

describe('classifying an address', () => {
  test.each([
    ['loopback', '127.0.0.1 127.255.0.9 ::1'],
    ['loopback', '::ffff:7f00:1 ::ffff:127.0.0.1 ::ffff:0:7f00:1 64:ff9b::7f00:1 2002:7f00:1::'],
    [
      'private',
      '10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd12::1 2002:a00:1:: 64:ff9b::a00:1',
    ],
    ['link-local', '169.254.10.10 fe80::1 fe80::1%eth0 ::ffff:a9fe:a0a'],
    ['reserved', '0.0.0.0 0.1.2.3 :: 255.255.255.255 224.0.0.1 ff02::1 192.0.2.1 198.18.0.1 240.0.0.1'],
    ['reserved', '::7f00:1 fec0::1 2001::1 2001:db8::1 64:ff9b:1::1 100::1 not-an-address'],
    ['public', '93.184.216.34 172.32.0.1 2606:2800:220:1::1 ::ffff:5db8:d822 64:ff9b::5db8:d822'],
  ])('%s: %s', (kind, addresses) => {
    for (const address of addresses.split(' ')) expect(classifyAddress(address), address).toBe(kind);
  });
});

describe('an allow-list', () => {
  test.each([
    ['127.0.0.1', 'localhost', '127.0.0.1', 80, true],
    ['127.0.0.1', 'x', '::ffff:7f00:1', 80, true],
    ['127.0.0.1', 'x', '127.0.0.2', 80, false],
    ['127.0.0.1', 'x', '::1', 80, false],
    ['127.0.0.1', 'x', '2002:7f00:1::', 80, false],
    ['127.0.0.1:9000', 'x', '127.0.0.1', 9000, true],
    ['127.0.0.1:9000', 'x', '127.0.0.1', 9001, false],
    ['10.0.0.0/8:443', 'x', '10.9.9.9', 443, true],
    ['10.0.0.0/8:443', 'x', '10.9.9.9', 80, false],
    ['10.0.0.0/8', 'x', '192.168.0.1', 80, false],
    ['::1', 'x', '::1', 80, true],
    ['[::1]:9000', 'x', '::1', 9000, true],
    ['[::1]:9000', 'x', '::1', 80, false],
    ['fd00::/8', 'x', 'fd12::1', 80, true],
    ['[fd00::/8]:80', 'x', 'fd12::1', 80, true],
    [' Billing.Internal ', 'billing.internal.', '10.0.0.1', 80, true],
    ['billing.internal', 'other.billing.internal', '10.0.0.1', 80, false],
    ['*.svc.local', 'api.svc.local', '10.0.0.1', 80, true],
    ['*.svc.local', 'apisvc.local', '10.0.0.1', 80, false],
  ])('%j for %s at %s port %i: %s', (entry, hostname, address, port, open) => {
    expect(mayDial({ hostname, address, port }, parseAllowList([entry]))).toBe(open);
  });

  test('is not needed for a public address', () => {
    expect(mayDial({ hostname: 'example.com', address: '93.184.216.34', port: 443 }, [])).toBe(true);
  });

  test.each([
    '',
    '*',
    'http://db',
    'db/path',
    '10.0.0.0/33',
    '10.0.0',
    '300.0.0.1',
    'db:0',
    'db:70000',
    'a b',
  ])('refuses %j by name', (entry) => {
    expect(() => parseAllowList(['127.0.0.1', entry])).toThrow(`${JSON.stringify(entry)} is not a host name`);
  });
});
