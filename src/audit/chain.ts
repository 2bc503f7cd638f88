// The format of the audit chain. The offline verifier uses it too, so it knows nothing of the database.

import { canonicalJson, parseStored } from '../json/index.js';
import { sha256 } from '../runtime/digest.js';

/** What precedes a tenant's first event. */
export const FIRST_HASH = '0'.repeat(64);

export const SIGNING_ALGORITHM = 'EdDSA';

/** The `typ` of each kind of signature, so that none can pass for another. */
export const SEAL = 'toolbooth-seal';
export const CHECKPOINT = 'toolbooth-checkpoint';
export const START = 'toolbooth-start';

/** Says that the chain's first `events` events end in `hash`. */
export interface Claim {
  tenant_id: string;
  events: number;
  hash: string;
}

/**
 * A seal vouches only for its own batch, from event `from` on. So a stretch that was rewritten in the
 * database gains nothing from the honest seals that come after it.
 */
export interface SealClaim extends Claim {
  from: number;
}

/** Says that the first `events` events were deleted for their age, and that the last of them happened at `until`. */
export interface StartClaim extends Claim {
  until: string;
  signed_at: string;
}

const ID_DIGITS = 16;

export function eventId(sequence: number): string {
  return `evt_${String(sequence).padStart(ID_DIGITS, '0')}`;
}

export function sequenceOf(id: string): number | null {
  const sequence = /^evt_\d{16}$/.test(id) ? Number(id.slice(-ID_DIGITS)) : null;
  return Number.isSafeInteger(sequence) ? sequence : null;
}

/** `event` is a line of an export without its `hash`, `start`, `seal` and `checkpoint`. */
export function chainHash(previousHash: string, event: object): string {
  return sha256(previousHash + canonicalJson(event));
}

/** An event as it is read back from its chain. `data` is JSON text. */
export interface SealedEvent {
  number: number;
  type: string;
  actor: string;
  data: string;
  at: Date;
  hash: string;
}

export interface StoredEvent {
  tenantId: string;
  sequence: number;
  /** In milliseconds. */
  time: number;
  typeJson: string;
  actorJson: string;
  dataJson: string;
}

/** `chainHash` for the sealer, which has the event as pieces of JSON text. */
export function chainHashOfStored(previousHash: string, event: StoredEvent): string {
  return sha256(
    `${previousHash}{"actor":${event.actorJson},"data":${canonicalJson(parseStored(event.dataJson))},` +
      `"id":"${eventId(event.sequence)}","tenant_id":"${event.tenantId}",` +
      `"timestamp":"${new Date(event.time).toISOString()}","type":${event.typeJson}}`,
  );
}
