import type { CallError, CallErrorType } from './calls.js';
import type { FieldError } from './problem.js';

type Details = Partial<Pick<CallError, 'recoverable' | 'hint' | 'context'>>;

const RECOVERABLE: ReadonlySet<CallErrorType> = new Set(['validation', 'not_found', 'connection', 'timeout']);

export function callError(type: CallErrorType, message: string, details: Details = {}): CallError {
  const { recoverable = RECOVERABLE.has(type), hint = null, context = null } = details;
  return { type, message, recoverable, hint, context };
}

/** The faults that validation found in a call's arguments, as pointers into the request that sent them. */
export function argumentFaults({ context }: CallError): FieldError[] {
  const faults = (context?.errors ?? []) as FieldError[];
  return faults.map((fault) => ({ ...fault, pointer: `/arguments${fault.pointer}` }));
}

/** Thrown while a call runs, before anything has been sent: the call fails with this error, and is not retried. */
export class CallFailure extends Error {
  override readonly name = 'CallFailure';
  readonly error: CallError;

  constructor(type: CallErrorType, message: string, details?: Details) {
    super(message);
    this.error = callError(type, message, details);
  }
}
