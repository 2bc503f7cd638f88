import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 90_000;
const REQUEST_TIMEOUT_MS = 20_000;

export interface Sending {
  key?: string;
  body?: unknown;
  idempotencyKey?: string;
}

/** Asks as a careful client does: on a lost connection, 429 or 503, it repeats the request at the next server. */
export class PatientApi {
  private turn = 0;

  constructor(private readonly urls: string[]) {}

  async send<Answer>(route: string, { key, body, idempotencyKey }: Sending): Promise<Answer> {
    const [method, path] = route.split(' ');
    const headers = {
      'content-type': 'application/json',
      ...(key && { authorization: `Bearer ${key}` }),
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
    };
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
      const url = `${this.urls[this.turn++ % this.urls.length]}${path}`;
      const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
      const answer = await fetch(url, { method, headers, body: JSON.stringify(body), signal })
        .then(async (response) => ({ status: response.status, text: await response.text() }))
        .catch(() => undefined);
      if (!answer || answer.status === 429 || answer.status === 503) continue;
      if (answer.status < 300) return JSON.parse(answer.text);
      throw new Error(`${route} answered ${answer.status}: ${answer.text}`);
    }
    throw new Error(`${route} got no answer.`);
  }
}
