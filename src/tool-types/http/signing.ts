import { createHmac } from 'node:crypto';

const STANDARD_PREFIX = 'whsec_';

export interface WebhookMessage {
  /** The same on every retry, so that a receiver can drop repeats. */
  id: string;
  /** The exact bytes that are sent. */
  body: string | Uint8Array;
  sentAt?: Date;
}

/**
 * The headers of Standard Webhooks, and `X-Webhook-Signature` for receivers written for inference.sh. With no
 * secret, the message is identified but not signed.
 */
export function webhookHeaders(
  { id, body, sentAt = new Date() }: WebhookMessage,
  secret: string | undefined,
): Record<string, string> {
  const timestamp = String(Math.floor(sentAt.getTime() / 1000));
  const headers = { 'webhook-id': id, 'webhook-timestamp': timestamp };
  if (secret === undefined) return headers;
  const key = secret.startsWith(STANDARD_PREFIX)
    ? Buffer.from(secret.slice(STANDARD_PREFIX.length), 'base64')
    : secret;
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64');
  return {
    ...headers,
    'webhook-signature': `v1,${signature}`,
    'x-webhook-signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
}
