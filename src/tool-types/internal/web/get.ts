import { Type } from '@sinclair/typebox';
import type { FieldError } from '../../../contract/problem.js';
import { closed } from '../../../contract/shapes.js';
import { EgressError, type OutboundResponse } from '../../../egress/egress.js';
import type { Platform } from '../../../tenants/platform.js';
import { failureOfEgress, failureOfResponse, isSuccess } from '../../http/failures.js';
import type { Failure, Outcome, Step } from '../../tool-type.js';

const MAX_BYTES = 5 * 1024 * 1024;

export const WEB = { category: 'web', risk: 'safe', repeatable: true, idempotent: true } as const;

const PageUrl = Type.String({ maxLength: 8000, description: 'An http or https URL.' });

/** What the built-ins that take one URL have in common. */
export const BY_URL = {
  ...WEB,
  input: closed({ url: PageUrl }),
  checkArguments: urlFaults,
  preview: ({ url }: { url: string }) => ({ kind: 'http', text: `GET ${new URL(url).href}` }) as const,
};

function urlFaults({ url }: { url: string }): FieldError[] {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  const isPlain = parsed && /^https?:$/.test(parsed.protocol) && !parsed.username && !parsed.password;
  return isPlain
    ? []
    : [
        {
          pointer: '/url',
          detail: 'Expected a URL that starts with http:// or https://, with no credentials.',
        },
      ];
}

/** Fetches through the guarded client. A successful response goes to `read`, and any other to `refused`. */
export async function get(
  step: Step,
  { egress }: Platform,
  request: { url: URL; headers: Record<string, string> },
  read: (response: OutboundResponse, msLeft: number) => Outcome | Promise<Outcome>,
  refused: (failure: Failure) => Outcome = (failure) => failure,
): Promise<Outcome> {
  const { timeoutMs, signal, tenant, secrets, memory } = step;
  const startedAt = memory.clock.now();
  const limits = { timeoutMs, signal, memory, maxBytes: MAX_BYTES, tenantAllow: tenant.limits.egress_allow };
  try {
    const response = await egress.request({ ...request, ...limits, method: 'GET' });
    if (!isSuccess(response.status)) return refused(failureOfResponse(response, secrets.revealed));
    return await read(response, Math.max(1, timeoutMs - (memory.clock.now() - startedAt)));
  } catch (error) {
    if (error instanceof EgressError) return failureOfEgress(error);
    throw error;
  }
}
