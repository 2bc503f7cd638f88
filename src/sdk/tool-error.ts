import type { Answer, CallErrorType } from '../contract/calls.js';

type AnsweredError = NonNullable<Answer['error']>;
export type ToolErrorDetails = Omit<AnsweredError, 'type' | 'message'>;

const LONGEST_MESSAGE = 20_000;
const LONGEST_HINT = 10_000;

/** Thrown by a handler to tell the model what kind of failure it met, and what to do next. */
export class ToolError extends Error {
  override readonly name = 'ToolError';

  constructor(
    readonly type: CallErrorType,
    message: string,
    readonly details: ToolErrorDetails = {},
  ) {
    super(message);
  }
}

/** Thrown by a handler that cannot tell whether its work was done. The call gets no answer, so its claim lapses. */
export class OutcomeUnknown extends Error {
  override readonly name = 'OutcomeUnknown';
}

export function isOutcomeUnknown(thrown: unknown): boolean {
  return thrown instanceof Error && thrown.name === 'OutcomeUnknown';
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** What a handler threw, as the `error` of a call's answer. */
export function describeFailure(thrown: unknown): AnsweredError {
  const message = messageOf(thrown).slice(0, LONGEST_MESSAGE) || 'The tool failed without a message.';
  if (!isToolError(thrown)) return { type: 'internal', message };
  return { ...thrown.details, hint: thrown.details.hint?.slice(0, LONGEST_HINT), type: thrown.type, message };
}

/** By name, because a tool's file may have loaded its own copy of this module. */
function isToolError(thrown: unknown): thrown is ToolError {
  return thrown instanceof Error && thrown.name === 'ToolError' && 'details' in thrown;
}
