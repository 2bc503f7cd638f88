// What the server and a sandbox process say to each other. Users' values cross as JSON text.

const MIB = 1024 * 1024;

export const SANDBOX_LIMITS = {
  memoryBytes: 128 * MIB,
  outputBytes: 10 * MIB,
  /** Of one request to the server, and of all that are unanswered. */
  requestBytes: 4 * MIB,
  openRequestBytes: 16 * MIB,
  requests: 2000,
  progressBytes: 16 * 1024,
} as const;

/** An app could catch a failed allocation and go on, so the process exits with this code instead. */
export const OUT_OF_MEMORY_EXIT = 71;

export interface Job {
  /** Jobs of different tenants never share an engine's memory. */
  tenantId: string;
  source: string;
  /** JSON text of an `Invocation`. With none, the job's value is the names of the exported functions. */
  invocation?: string;
}

export interface Invocation {
  function: string;
  input: unknown;
  /** The members of `ctx` that are plain values. */
  values: Record<string, unknown>;
}

/** What an app threw. The app chose every member, so none is trusted. */
export interface Thrown {
  message: string;
  name?: string;
  line?: number;
  type?: string;
  hint?: string;
  recoverable?: boolean;
}

export type Ending =
  | { kind: 'value'; json: string; warnings: string[] }
  | { kind: 'thrown'; thrown: Thrown; logs: string[] }
  | { kind: 'stopped'; reason: 'time' | 'memory' | 'aborted' | 'crash' | 'unstarted' };

export type ToSandbox =
  | { kind: 'job'; job: Job }
  /** `json` is `{value}` or `{error}`. */
  | { kind: 'answer'; id: number; json: string };

export type FromSandbox =
  | { kind: 'ready' }
  | { kind: 'request'; id: number; operation: string; json: string }
  | { kind: 'progress'; json: string }
  | { kind: 'end'; ending: Ending; reusable: boolean };
