// What policy is asked, and what it answers.
import type { CostTier, Decision, Effect, Risk, Rule, Selector, Watched } from '../contract/policy.js';
import type { JsonObject } from '../json/index.js';

/** What selectors and rules know of a tool. */
export interface ToolFacts {
  name: string;
  type: string;
  category: string;
  risk: Risk;
  cost_tier: CostTier;
  cost_usd?: number | null;
  require_approval: boolean;
  idempotent: boolean;
  enabled: boolean;
  hidden: boolean;
}

export type Toolsets = ReadonlyMap<string, Selector>;

/** A restriction beneath the tenant's policy. It can only tighten. Plain data, so a call can keep it. */
export interface Layer {
  source: 'key' | 'token' | 'session' | 'request' | 'agent';
  tools?: Selector;
  rules?: Rule[];
}

/** A call's facts, or a session's marks. A name that is in neither member is absent, which `has()` can tell. */
export interface NamedValues {
  values: JsonObject;
  /** Those that could not be had. Whatever reads one fails to evaluate, under `has()` too. */
  failed: string[];
}

/** What is known of the world when a call is judged. An expression that reads what is left out fails to evaluate. */
export interface Knowledge {
  /** Only the tenant's policy reads them. */
  facts?: NamedValues;
  /** Null outside a session. */
  marks?: NamedValues | null;
  now?: Date;
}

export interface Question extends Knowledge {
  tool: ToolFacts;
  args: JsonObject;
  context: JsonObject;
  session: { id: string; mode: string | null } | null;
  subject: string;
  userId: string | null;
  layers: readonly Layer[];
  toolsets: Toolsets;
}

/** One reason to hold a call, and what it takes to meet it. */
export interface Ask {
  /** Equal for the same cause, and different once a rule's meaning changes. A grant lifts one of these. */
  id: string;
  decision: Decision;
  quorum: number;
  groups: string[];
  expiresIn: number;
  /** False for a quorum above 1, for a user's own ask, for a budget, and for a rule that failed to evaluate. */
  grantable: boolean;
  /** Set if only the call's own user can meet it. */
  by?: 'user';
  /** The rule's own word on approving one's own call. Without it, the policy's applies. */
  allowSelf?: boolean;
  /** What is still to come, soonest first. */
  timers?: Timer[];
  /** The groups that escalation has brought in. `groups` has them too, unless anyone may decide. */
  escalatedTo?: string[];
  reminded?: true;
}

/** An escalation, or without `groups` a reminder. */
export interface Timer {
  /** Seconds from when the call was held. */
  after: number;
  groups?: string[];
}

/** What one call costs one budget. */
export interface Charge {
  /** Names the budget and its holder. It stays the same when only the limit changes. */
  key: string;
  /** Calls, or millionths of a dollar or of a sum. */
  amount: bigint;
  limit: bigint;
  window: number | null;
  /** Such as "20 calls per user in 3600 s". */
  description: string;
  /** What becomes of the call if it does not fit. */
  whenSpent(): Pick<Verdict, 'decision' | 'asks' | 'fitsWithin'>;
  /** Set if the budget failed to evaluate, and so has room for nothing: its expressions. */
  failed?: string[];
}

export interface LayerVerdict {
  source: string;
  /** Null where the layer has nothing to say. */
  effect: Effect | null;
  rule: string | null;
  reason: string;
}

export interface Verdict {
  decision: Decision;
  /** Empty unless the effect is `ask`. The decision is that of the first. */
  asks: Ask[];
  charges: Charge[];
  layers: LayerVerdict[];
  watched: Watched[];
  /** The facts, failed or not given, that were read by what failed to evaluate. With them the verdict might differ. */
  missingFacts: string[];
  /** Likewise, the marks that have failed. */
  missingMarks: string[];
  /** Of a denial by a budget that starts afresh: in how many seconds at most the call would fit. */
  fitsWithin?: number;
  /** The session's marks as it read them, for the call to keep. */
  marks?: NamedValues;
}
