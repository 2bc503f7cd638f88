import type { FieldError, ProblemCode } from '../../contract/problem.js';

/** An RFC 9457 problem, with whatever further members its code brings, such as `call_id`. */
export interface ProblemDocument {
  code?: ProblemCode;
  detail?: string;
  errors?: FieldError[];
  [member: string]: unknown;
}

/** The server answered, and not with success. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** `unexpected_answer` if it was not Toolbooth that answered, but perhaps a proxy. */
  readonly code: ProblemCode | 'unexpected_answer';
  readonly errors: FieldError[];

  constructor(
    readonly status: number,
    readonly problem: ProblemDocument,
    /** Seconds, from the `Retry-After` header. */
    readonly retryAfter?: number,
  ) {
    super(problem.detail ?? `The server answered ${status}.`);
    this.code = problem.code ?? 'unexpected_answer';
    this.errors = problem.errors ?? [];
  }
}

const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);

/** No whole answer came. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
  /** False only where the runtime says that no connection was made. */
  readonly mayHaveArrived: boolean;

  constructor(
    url: string,
    cause: unknown /** Whether a stream had begun, and then broke. */,
    readonly midStream = false,
  ) {
    const { code, message } = rootOf(cause);
    super(`No answer from ${url || 'the server'}: ${message || code}.`, { cause });
    this.mayHaveArrived = !NEVER_CONNECTED.has(code ?? '');
  }
}

function rootOf(error: unknown): { code?: string; message: string } {
  if (!(error instanceof Error)) return { message: String(error) };
  return error.cause instanceof Error ? rootOf(error.cause) : error;
}

/** For `.catch`: turns a 404 into `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (error instanceof ApiError && error.code === 'not_found') return undefined;
  throw error;
}
