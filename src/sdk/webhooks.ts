// For the service that a `webhook` tool or a notification is sent to.
import type { Answer, CallStatus } from '../contract/calls.js';
import { parse } from './http/json.js';
import { type ConnectionOptions, type RequestOptions, Transport } from './http/transport.js';

/** What an `async` webhook is sent. A `sync` one is sent the arguments alone. */
export interface WebhookEnvelope<Arguments = Record<string, unknown>> {
  tool_invocation_id: string;
  hook_name: string;
  session_id: string | null;
  user_id: string | null;
  context: Record<string, unknown>;
  callback_url: string;
  callback_method: 'POST';
  timestamp: string;
  arguments: Arguments;
}

export interface ReceivedWebhook {
  headers: Headers | Record<string, string | string[] | undefined>;
  /** Exactly as it came: parsed and written again, it would not match its signature. */
  body: string | Uint8Array | ArrayBuffer;
}

export interface VerifiedWebhook<Payload> {
  /** The same on every retry, so use it to drop repeats. For a tool it is the call's id. */
  id: string;
  payload: Payload;
}

/** The request is not one that Toolbooth has just signed. Answer it with 401. */
export class WebhookError extends Error {
  override readonly name = 'WebhookError';
}

const KEY_PREFIX = 'whsec_';
const HMAC = { name: 'HMAC', hash: 'SHA-256' };
const utf8 = new TextEncoder();

/** Checks a Standard Webhooks signature, under any of several secrets while one replaces another. */
export async function verifyWebhook<Payload = Record<string, unknown>>(
  request: Request | ReceivedWebhook,
  secret: string | string[],
  { tolerance = 300 }: { tolerance?: number } = {},
): Promise<VerifiedWebhook<Payload>> {
  const secrets = [secret].flat();
  if (secrets.length === 0 || !secrets.every(Boolean))
    throw new Error('verifyWebhook needs the signing secret.');
  const body = await bytesOf(request);
  const [id, timestamp] = [headerOf(request, 'webhook-id'), headerOf(request, 'webhook-timestamp')];
  const signatures = headerOf(request, 'webhook-signature').split(' ').flatMap(readSignature);
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= tolerance)) {
    throw new WebhookError(
      `The webhook's timestamp is not within ${tolerance} seconds of this machine's clock.`,
    );
  }

  const signed = await new Blob([`${id}.${timestamp}.`, body]).arrayBuffer();
  for (const each of secrets) {
    const bytes = each.startsWith(KEY_PREFIX) ? fromBase64(each.slice(KEY_PREFIX.length)) : utf8.encode(each);
    const key = await crypto.subtle.importKey('raw', bytes, HMAC, false, ['verify']);
    for (const signature of signatures) {
      if (!(await crypto.subtle.verify(HMAC, key, signature, signed))) continue;
      return { id, payload: parse<Payload>(new TextDecoder().decode(body)) };
    }
  }
  throw new WebhookError(
    "The webhook's signature does not match. Check the secret, and pass the body unchanged.",
  );
}

/** Gives an `async` webhook's call its result or error. It needs no key, and outlasts a restart of the server. */
export function answerCallback(
  to: string | Pick<WebhookEnvelope, 'callback_url'>,
  answer: Answer,
  options: RequestOptions & Omit<ConnectionOptions, 'url' | 'key'> = {},
): Promise<{ id: string; status: CallStatus }> {
  const { origin, pathname } = new URL(typeof to === 'string' ? to : to.callback_url);
  const request = { signal: options.signal, body: answer, repeatable: true, patient: 'always' } as const;
  return new Transport({ ...options, url: origin, key: null }).send('POST', pathname, request);
}

async function bytesOf(request: Request | ReceivedWebhook): Promise<Uint8Array<ArrayBuffer>> {
  const body = request instanceof Request ? await request.arrayBuffer() : request.body;
  if (typeof body === 'string') return utf8.encode(body);
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  if (ArrayBuffer.isView(body)) return new Uint8Array(body);
  throw new Error(
    'verifyWebhook needs the raw body, as text or bytes. Turn off JSON parsing for this route.',
  );
}

function headerOf({ headers }: Request | ReceivedWebhook, name: string): string {
  const fields = headers instanceof Headers ? [...headers] : Object.entries(headers);
  const value = fields.find(([field]) => field.toLowerCase() === name)?.[1];
  if (!value) throw new WebhookError(`The request has no ${name} header. Does the tool have a secret?`);
  return [value].flat().join(' ');
}

function readSignature(entry: string): Uint8Array<ArrayBuffer>[] {
  const encoded = /^v1,([A-Za-z0-9+/]{43}=)$/.exec(entry)?.[1];
  return encoded ? [fromBase64(encoded)] : [];
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0));
}
