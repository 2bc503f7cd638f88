// Checks the lines of an export with public keys alone. The server and `toolbooth audit verify` share it.
import { compactVerify, createLocalJWKSet, errors, type JSONWebKeySet } from 'jose';
import type { Verification } from '../contract/audit.js';
import { isJsonObject, type JsonObject, tryParseJson } from '../json/index.js';
import {
  CHECKPOINT,
  type Claim,
  chainHash,
  eventId,
  FIRST_HASH,
  SEAL,
  type SealClaim,
  SIGNING_ALGORITHM,
  START,
  type StartClaim,
} from './chain.js';

export type Finding = Omit<Verification, 'unsealed'>;

class Break extends Error {
  constructor(
    readonly event: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** Null unless `jws` is a checkpoint that one of the keys has signed. */
export async function openCheckpoint(jws: string, jwks: JSONWebKeySet): Promise<Claim | null> {
  const claim = await openClaim(jws, CHECKPOINT, createLocalJWKSet(jwks));
  return typeof claim === 'string' ? null : claim;
}

/** `saved` are checkpoints kept from earlier, which show a chain that was cut back and continued. */
export async function verifyExport(
  lines: AsyncIterable<string>,
  jwks: JSONWebKeySet,
  saved: Claim[] = [],
): Promise<Finding> {
  const walk = new Walk(createLocalJWKSet(jwks), saved);
  try {
    for await (const line of lines) if (line.trim() !== '') await walk.step(line);
    walk.finish();
    return { ok: true, ...walk.extent(), first_bad: null, reason: null };
  } catch (error) {
    if (!(error instanceof Break)) throw error;
    return { ok: false, ...walk.extent(), first_bad: error.event, reason: error.message };
  }
}

type Keys = ReturnType<typeof createLocalJWKSet>;

class Walk {
  /** The number of the event at hand. */
  private events = 0;
  private start: StartClaim | undefined;
  private hash = FIRST_HASH;
  private tenantId: unknown;
  private sealedUpTo = 0;
  private closed = false;

  constructor(
    private readonly keys: Keys,
    private readonly saved: Claim[],
  ) {}

  extent(): Pick<Finding, 'events' | 'deleted'> {
    const { events, start } = this;
    return start
      ? { events: events - start.events, deleted: { events: start.events, until: start.until } }
      : { events };
  }

  async step(line: string): Promise<void> {
    const { hash, start, seal, checkpoint, ...event } = readRecord(line, ++this.events);
    if (start !== undefined) await this.beginAt(start);
    const number = this.events;
    if (event.id !== eventId(number)) {
      throw new Break(number, `Event ${number} is missing or out of order: another stands in its place.`);
    }
    this.hash = chainHash(this.hash, event);
    if (hash !== this.hash) throw new Break(number, `Event ${number} was changed: it does not fit its hash.`);
    this.tenantId ??= event.tenant_id;
    if (seal !== undefined) await this.checkSeal(seal);
    this.closed = checkpoint !== undefined && this.fits(await this.open(checkpoint, CHECKPOINT, number));
    for (const claim of this.saved) {
      if (claim.tenant_id !== this.tenantId) throw new Break(1, 'The saved checkpoint is of another tenant.');
      if (claim.events === number && !this.fits(claim)) {
        throw new Break(number, `The chain differs from the saved checkpoint at or before event ${number}.`);
      }
    }
  }

  finish(): void {
    const next = this.events + 1;
    const longest = Math.max(0, ...this.saved.map(({ events }) => events));
    if (longest >= next) {
      throw new Break(
        next,
        `The chain ends after ${this.events} events, but a saved checkpoint counts ${longest}.`,
      );
    }
    // A later checkpoint vouches for all that an earlier one did, so only the latest must be within reach.
    if (this.start && this.saved.length > 0 && longest < this.start.events) {
      throw new Break(
        this.start.events + 1,
        `The first ${this.start.events} events are deleted, so a saved checkpoint that counts ${longest} shows nothing. Use a later one.`,
      );
    }
    if (!this.closed) {
      throw new Break(
        next,
        `The chain ends after ${this.events} events with no checkpoint to match: it was cut short.`,
      );
    }
    if (this.sealedUpTo < this.events) throw this.unsealed(this.events);
  }

  /** Takes the walk to the first event after those that were deleted. */
  private async beginAt(jws: unknown): Promise<void> {
    if (this.events > 1)
      throw new Break(this.events, `Event ${this.events} has a start, but is not the first.`);
    const start = (await this.open(jws, START, 1)) as StartClaim;
    if (this.saved.some(({ events, hash }) => events === start.events && hash !== start.hash)) {
      throw new Break(
        start.events,
        `The chain differs from the saved checkpoint at or before event ${start.events}.`,
      );
    }
    this.start = start;
    this.hash = start.hash;
    this.sealedUpTo = start.events;
    this.events = start.events + 1;
  }

  private async checkSeal(seal: unknown): Promise<void> {
    const first = this.sealedUpTo + 1;
    const claim = (await this.open(seal, SEAL, first)) as SealClaim;
    if (!this.fits(claim)) {
      throw new Break(
        first,
        `Events ${first} to ${this.events} were rewritten: they are not what was sealed.`,
      );
    }
    if (claim.from !== first) throw this.unsealed(claim.from - 1);
    this.sealedUpTo = this.events;
  }

  private unsealed(last: number): Break {
    return new Break(this.sealedUpTo + 1, `No seal covers events ${this.sealedUpTo + 1} to ${last}.`);
  }

  private fits({ tenant_id, events, hash }: Claim): boolean {
    return tenant_id === this.tenantId && events === this.events && hash === this.hash;
  }

  private async open(jws: unknown, typ: string, firstCovered: number): Promise<Claim> {
    const claim = await openClaim(String(jws), typ, this.keys);
    if (typeof claim === 'string')
      throw new Break(firstCovered, `The signature on event ${this.events} ${claim}.`);
    return claim;
  }
}

function readRecord(line: string, number: number): JsonObject {
  const record = tryParseJson(line);
  if (isJsonObject(record)) return record;
  throw new Break(number, `Event ${number} is not a JSON object.`);
}

/** The claim, or what is wrong with its signature. */
async function openClaim(jws: string, typ: string, keys: Keys): Promise<Claim | string> {
  try {
    const { payload, protectedHeader } = await compactVerify(jws, keys, { algorithms: [SIGNING_ALGORITHM] });
    return protectedHeader.typ === typ ? JSON.parse(Buffer.from(payload).toString()) : 'is of the wrong kind';
  } catch (error) {
    if (!(error instanceof errors.JOSEError)) throw error;
    return error instanceof errors.JWKSNoMatchingKey ? 'is by none of the public keys' : 'is not valid';
  }
}
