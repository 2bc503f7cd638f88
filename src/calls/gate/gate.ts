// The one gate. Every call is made here, whether by REST, a batch, MCP or another call.

import { ERASED_FINGERPRINT } from '../../audit/erase-request-digests.js';
import { callError } from '../../contract/call-error.js';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { newId } from '../../runtime/ids.js';
import { type MemoryAccount, WEIGHT } from '../../runtime/memory.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { Written } from '../../tenants/usage.js';
import type { Budgets } from '../budgets.js';
import { type CallRow, payloadSize, SMALL_CALL_BYTES } from '../call-row.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import { EagerStarts } from '../dispatch/eager-starts.js';
import type { Slot, Slots } from '../dispatch/slots.js';
import type { Lifecycle } from '../end/lifecycle.js';
import type { Standing } from '../standing.js';
import type { AdmittedCall, NewBatch, Submission } from '../transitions/insert.js';
import { textSize } from '../transitions/transition.js';
import { type FactParts, lookUpFacts } from './facts.js';
import { asLabel, type Frozen, freeze, type Lineage, type Proposal } from './freeze.js';
import type { Judgement } from './judge.js';
import { judge } from './judge.js';
import { LookUpRefused } from './look-up.js';
import type { PlacementParts } from './placement.js';
import { type Faulty, findAndPrepare, type Prepared } from './prepare.js';
import { Quotas } from './quotas.js';
import { type Alongside, CallStore } from './store.js';

export interface Admission {
  /** Asked again, with `fresh` set, whenever the tenant's configuration turns out to have changed. */
  standing(fresh: boolean): Promise<Standing>;
  proposals: Proposal[];
  /** The account of the request or the step that brings them. */
  memory: MemoryAccount;
  /** Set for the calls that a running call makes. What is already accepted must be able to finish. */
  skipsQuotas?: true;
  lineage?: Lineage;
  batch?: Pick<NewBatch, 'id' | 'format' | 'requests' | 'metadata'>;
  /** `fingerprint` is a digest of the request, by which the same one is told from another with the same key. */
  idempotency?: { tenant_id: string; subject: string; key: string; fingerprint: string };
  /** Given when somebody waits for the result: a call may then be stored as running, in a slot of this process. */
  startEagerly?(call: CallRow, slot: Slot): void;
  alongside?: Alongside;
}

export interface Admitted {
  /** Of the batch, or of the only call. */
  id: string;
  /** Absent if an earlier request with the same idempotency key made them. */
  calls?: CallRow[];
}

/** A burst of changes to the configuration can outrun several rounds, so a call outlasts it. */
const LEAST_ROUNDS = 8;
const PATIENCE_MS = 10_000;

export interface GateParts extends PlacementParts, FactParts {
  budgets: Budgets;
  lifecycle: Lifecycle;
  dispatcher: Dispatcher;
  slots: Slots;
  leaseSeconds: number;
}

export class Gate {
  private readonly quotas: Quotas;
  private readonly calls: CallStore;
  private readonly eagerStarts: EagerStarts;

  constructor(private readonly parts: GateParts) {
    this.quotas = new Quotas(parts.db);
    this.calls = new CallStore(parts.db, parts.budgets);
    this.eagerStarts = new EagerStarts(parts.slots);
  }

  /** Takes calls through the gate, again and again if the tenant's configuration changes under them. */
  async admit(admission: Admission): Promise<Admitted> {
    // They come first, since a look-up names the call that it is made for.
    const ids = admission.proposals.map(() => newId('call'));
    const giveUpAt = Date.now() + PATIENCE_MS;
    for (let round = 0; round < LEAST_ROUNDS || Date.now() < giveUpAt; round++) {
      const passing = admission.standing(round > 0).then((standing) => this.pass(admission, standing, ids));
      const admitted = await passing.catch(async (error) => {
        if (error instanceof LookUpRefused) return undefined;
        // A retry of what was accepted is answered, even if a new request would now be refused.
        const earlier = error instanceof Problem && (await this.replay(admission));
        if (earlier) return earlier;
        if (error instanceof Problem && round === 0) return undefined;
        throw error;
      });
      const outcome = admitted ?? (await this.replay(admission));
      if (outcome) return outcome;
    }
    throw new Problem('unavailable', "The tenant's configuration keeps changing. Try again.", {
      retryAfter: 1,
    });
  }

  /** The steps of the gate, in order. It gives `undefined` if a statement that stores calls refused them. */
  private async pass(admission: Admission, standing: Standing, ids: string[]): Promise<Admitted | undefined> {
    const { rulebook } = this.parts;
    const { batch, proposals, memory, lineage: given = {} } = admission;
    const lineage = batch ? { ...given, batch_id: batch.id } : given;
    // One call's schema and rules are bounded, but a batch has many calls.
    const slice = new TimeSlice();

    const prepared: (Prepared | Faulty)[] = [];
    for (const proposal of proposals) {
      if (slice.isOver) await slice.next();
      prepared.push(
        await findAndPrepare(rulebook, memory, standing, asLabel(proposal.tool), proposal.arguments),
      );
    }

    if ((await rulebook.policy(standing.tenant)).facts) await this.lookUp(admission, standing, prepared, ids);

    const frozen: Frozen[] = [];
    let size = 0;
    for (const [index, call] of prepared.entries()) {
      if (slice.isOver) await slice.next();
      const judgement = unlessTooDeep(await judge(rulebook, standing, call), lineage);
      const one = await freeze(
        this.parts,
        memory,
        standing,
        proposals[index] as Proposal,
        judgement,
        lineage,
        ids[index],
      );
      if (batch || lineage.step !== undefined) one.call.position = index;
      frozen.push(one);
      size += textSize(one.call);
      if (size > LIMITS.pageBytes) throw tooLarge(proposals.length);
    }

    const submission = submissionOf(admission, standing, frozen, size);
    const written = await this.makeRoom(standing.tenant, submission, admission);
    const slots = await this.offerWindow(standing.tenant, submission, admission.startEagerly !== undefined);
    let isRefused = false;
    try {
      const charges = frozen.map((one) => one.charges);
      const calls = await this.calls.store(submission, charges, admission.alongside);
      isRefused = calls === undefined;
      for (const call of calls ?? []) this.sendOn(call, slots, admission);
      return calls && { id: submission.id, calls };
    } finally {
      written?.(!isRefused);
      for (const slot of slots.values()) slot.release();
    }
  }

  /** Gives each valid call its facts. The calls of a batch are looked up together. */
  private async lookUp(
    { memory, skipsQuotas, lineage, idempotency }: Admission,
    standing: Standing,
    calls: (Prepared | Faulty)[],
    ids: string[],
  ): Promise<void> {
    // Look-ups are stored too, so none is made for a request that the quotas would turn away.
    if (!skipsQuotas) (await this.quotas.makeRoom(standing.tenant, calls.length, calls.length, memory))();
    const shared = {
      standing,
      traceparent: lineage?.traceparent,
      idempotencyKey: idempotency?.key,
      mayBeCached: true,
    };
    const slice = new TimeSlice();
    await Promise.all(
      calls.map(async (call, index) => {
        if ('error' in call || isTooDeep(call, lineage)) return;
        const occasion = { ...shared, callId: ids[index] as string };
        call.facts = await lookUpFacts(this.parts, memory, occasion, call, slice);
      }),
    );
  }

  private makeRoom(
    tenant: Tenant,
    { calls }: Submission,
    { memory, skipsQuotas }: Admission,
  ): Promise<Written> | undefined {
    if (skipsQuotas) return undefined;
    return this.quotas.makeRoom(
      tenant,
      calls.length,
      calls.reduce((sum, call) => sum + payloadSize(call), 0),
      memory,
    );
  }

  /** Lets queued calls skip the backlog. Those under a hard limit never do: only a top-up counts exactly. */
  private async offerWindow(
    tenant: Tenant,
    { calls }: Submission,
    eager: boolean,
  ): Promise<Map<string, Slot>> {
    if (tenant.limits.concurrency !== undefined) return new Map();
    const window = this.parts.dispatcher.windowOf(tenant);
    const offered = calls.filter(
      (call) => call.status === 'queued' && call.pause === undefined && call.max_concurrency === undefined,
    );
    const slots =
      eager && offered.length > 0 ? await this.eagerStarts.hold(tenant.id, offered, window) : new Map();
    for (const call of offered) {
      call.window = window;
      if (slots.has(call.id)) call.eager_lease = this.parts.leaseSeconds;
    }
    return slots;
  }

  private sendOn(call: AdmittedCall, slots: Map<string, Slot>, { memory, startEagerly }: Admission): void {
    const slot = slots.get(call.id);
    if (slot && call.status === 'running') {
      slots.delete(call.id);
      // The step may outlast the request, and must not wait for room that the request holds for the same payload.
      const bytes = payloadSize(call);
      if (bytes > SMALL_CALL_BYTES) memory.handOver(slot.memory, bytes * WEIGHT.text);
      startEagerly?.(call, slot);
    } else if (call.dispatched_at !== null) {
      this.parts.dispatcher.enqueueAdmitted(call);
    } else {
      void this.parts.lifecycle.announce({ ...call, backlog: call.status === 'queued' });
    }
  }

  /** What an earlier request with the same idempotency key made. */
  private async replay({ idempotency }: Admission): Promise<Admitted | undefined> {
    if (!idempotency) return undefined;
    const { tenant_id, subject, key } = idempotency;
    const where = { tenant_id, subject, key };
    const earlier = await this.parts.db.prisma.idempotencyKey.findFirst({ where });
    if (!earlier) return undefined;
    if (earlier.fingerprint !== idempotency.fingerprint && earlier.fingerprint !== ERASED_FINGERPRINT) {
      throw new Problem(
        'idempotency_mismatch',
        'This Idempotency-Key was sent with another request. Use a new key.',
      );
    }
    return { id: earlier.resource_id };
  }
}

function isTooDeep({ tool }: Prepared | Faulty, { depth = 0 }: Lineage = {}): boolean {
  return depth + (tool?.type === 'agent' ? 1 : 0) > LIMITS.agentNesting;
}

function unlessTooDeep(judgement: Judgement, lineage: Lineage): Judgement {
  if (!isTooDeep(judgement, lineage)) return judgement;
  const { tool, arguments: args } = judgement;
  const error = callError('permission', `Agents may be nested at most ${LIMITS.agentNesting} deep.`, {
    hint: 'Do this part of the work yourself.',
  });
  return { tool, arguments: args, error };
}

function submissionOf(
  { batch, idempotency }: Admission,
  standing: Standing,
  frozen: Frozen[],
  size: number,
): Submission {
  const calls = frozen.map(({ call }) => call);
  return {
    id: batch?.id ?? calls[0]?.id ?? '',
    tenant_id: standing.tenant.id,
    subject: standing.subject,
    config_version: standing.tenant.configVersion,
    idempotency,
    batch: batch && { ...batch, user_id: standing.userId, session_id: standing.session?.id ?? null },
    calls,
    size,
  };
}

function tooLarge(calls: number): Problem {
  return new Problem(
    'too_large',
    `These ${calls} calls come to more than 32 MiB, since each keeps its own copy of the context, the rules, the ` +
      'marks that they read, and the default and fixed arguments. Make those smaller, or send fewer calls at once.',
  );
}
