import type { CallError } from '../contract/calls.js';

/** The error of a call that may have been carried out. */
export function unknownOutcome(cause: CallError): CallError {
  return {
    ...cause,
    message: `${cause.message} Nobody can tell whether it was carried out.`,
    recoverable: false,
    hint: 'Do not simply retry: that could do it twice. Check whether it took effect, or ask a person to.',
  };
}
