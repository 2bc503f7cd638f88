// Loaded into a server that is sent generated requests. Whatever those make it try, it dials only loopback.
import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { Socket } from 'node:net';

function refuseUnlessLoopback(host) {
  if (!host || host === 'localhost' || host === '127.0.0.1') return;
  console.error(`Tried to leave loopback for ${host}`);
  throw new Error(`${host} is not loopback`);
}

function guard(owner, name, hostOf) {
  const original = owner[name];
  owner[name] = function (...args) {
    refuseUnlessLoopback(hostOf(args.flat()));
    return original.apply(this, args);
  };
}

guard(
  Socket.prototype,
  'connect',
  ([first, second]) => first?.host ?? (typeof second === 'string' && second),
);
guard(dns, 'lookup', ([host]) => host);
guard(dns.promises, 'lookup', ([host]) => host);
syncBuiltinESMExports();
