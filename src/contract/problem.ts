/** Every error that the API can answer with: its stable code, its status and its title. */
export const PROBLEMS = {
  unreadable_request: [400, 'The request cannot be read'],
  unauthenticated: [401, 'A valid key or token is required'],
  forbidden: [403, 'This key or token may not do that'],
  self_approval: [403, 'A call cannot be approved by whoever asked for it'],
  tenant_suspended: [403, 'The tenant is suspended'],
  not_found: [404, 'Not found'],
  unknown_tool: [404, 'No tool has that name'],
  name_taken: [409, 'The name is taken'],
  conflict: [409, 'The request conflicts with the current state'],
  approval_closed: [409, 'The approval is closed'],
  stale_arguments: [409, 'The arguments have changed'],
  call_closed: [409, 'The call cannot take that now'],
  claim_lost: [409, 'The claim is not held'],
  precondition_failed: [412, 'The resource has changed'],
  too_large: [413, 'The request is too large'],
  unsupported_media_type: [415, 'The content type is not supported'],
  invalid_request: [422, 'The request is invalid'],
  invalid_arguments: [422, "The arguments do not fit the tool's schema"],
  invalid_schema: [422, 'The JSON Schema is invalid'],
  invalid_selector: [422, 'The selector is invalid'],
  invalid_rule: [422, 'The rule is invalid'],
  edit_denied: [422, 'Policy denies the edited arguments'],
  idempotency_mismatch: [422, 'The idempotency key was used for another request'],
  upstream_failed: [422, 'An outside service could not be used'],
  rate_limited: [429, 'Too many requests'],
  limit_reached: [429, 'A limit of the tenant is reached'],
  internal: [500, 'Toolbooth failed'],
  unavailable: [503, 'Toolbooth is unavailable'],
} as const satisfies Record<string, readonly [number, string]>;

export type ProblemCode = keyof typeof PROBLEMS;

export interface FieldError {
  /** A JSON Pointer into the request's body, or `/name` for a parameter. */
  pointer: string;
  detail: string;
}

export interface ProblemExtras {
  errors?: FieldError[];
  /** Seconds, for the `Retry-After` header. */
  retryAfter?: number;
  /** Further members of the problem document, such as `call_id`. */
  members?: Record<string, unknown>;
}

/** An error for the API's caller (RFC 9457). Its message names the cause and, where there is one, the fix. */
export class Problem extends Error {
  override readonly name = 'Problem';

  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extras: ProblemExtras = {},
  ) {
    super(detail);
  }

  get status(): number {
    return PROBLEMS[this.code][0];
  }
}

export function describeFields(errors: FieldError[]): string {
  return errors.map(({ pointer, detail }) => (pointer ? `${pointer}: ${detail}` : detail)).join('; ');
}

export function invalidFields(errors: FieldError[], code: ProblemCode = 'invalid_request'): Problem {
  return new Problem(code, describeFields(errors), { errors });
}

export function invalidField(pointer: string, detail: string, code?: ProblemCode): Problem {
  return invalidFields([{ pointer, detail }], code);
}

export function notFound(kind: string, name: string): Problem {
  return new Problem('not_found', `There is no ${kind} ${JSON.stringify(name)}.`);
}
