import type { Call } from '../contract/calls.js';

/** Values kept on the server for the call's session, so they outlive the process that runs the handler. */
export interface SessionState {
  get<Value = unknown>(key: string): Promise<Value | undefined>;
  set(key: string, value: unknown): Promise<void>;
  delete(key: string): Promise<void>;
}

export interface SampleRequest {
  /** A published agent, whose model answers: `namespace/name@latest`. */
  agent: string;
  messages: { role: 'user' | 'assistant'; content: string }[];
  system?: string;
}

/** A handler's second argument. */
export interface ToolContext {
  /** The call as it was approved, with its `subject`, `user_id` and trusted `context`. */
  call: Call;
  sessionId: string | null;
  state: SessionState;
  /** Aborts when the call is cancelled or its answer is of no more use. */
  signal: AbortSignal;
  /** Shows on the call as `progress`. Only the latest report is kept. */
  progress(report: unknown): void;
  /** Asks a model, with no tools, and gives its text. */
  sample(request: SampleRequest): Promise<string>;
}
