// Closed-loop load on loopback: each client sends its next request when it has checked the answer to its last.
import { randomUUID } from 'node:crypto';
import { Pool } from 'undici';

/** Something that answers requests, and how to tell a right answer. */
export interface Subject {
  name: string;
  url: string;
  path: string;
  key?: string;
  /** Absent for a GET. `n` differs in each request. */
  body?(n: number): unknown;
  headers?: Record<string, string>;
  /** Leaves out the idempotency key that the SDK would send. */
  isKeyless?: boolean;
  /** An answer with no body is given as its status. */
  isRight(answer, n: number): boolean;
  /** For work of several requests: sends the rest, given the first answer, and gives the last. */
  goOn?(answer, send: Send): Promise<unknown>;
}

export type Send = (path: string, body?: unknown, key?: string) => Promise<unknown>;

export interface Figures {
  perSecond: number;
  p50: number;
  p99: number;
}

export interface Pace {
  seconds: number;
  rounds: number;
}

const MAX_REQUESTS = 5_000_000;
const WARM_UP_PER_CLIENT = 300;
const LONGEST_WARM_UP_MS = 90_000;
/** Of a measurement's length. In it, connections open and the previous subject finishes its background work. */
export const LEAD_IN = 0.25;
let requests = 0;

/** What is answered in the first `leadIn` seconds is checked, but not counted. */
export async function load(subject: Subject, clients: number, seconds: number, leadIn = 0): Promise<Figures> {
  const pool = new Pool(subject.url, { connections: clients });
  const latencies: number[] = [];
  const startedAt = performance.now() + leadIn * 1000;

  // Like the SDK, it gives every POST an idempotency key.
  const send: Send = async (path, body, key = subject.key) => {
    const headers = { 'content-type': 'application/json', ...subject.headers };
    if (key) headers.authorization = `Bearer ${key}`;
    if (body && !subject.isKeyless) headers['idempotency-key'] = randomUUID();
    const method = body ? 'POST' : 'GET';
    const response = await pool.request({ method, path, headers, body: body && JSON.stringify(body) });
    const text = await response.body.text();
    if (response.statusCode >= 400)
      throw new Error(`${subject.name}: ${response.statusCode} ${text.slice(0, 600)}`);
    return text === '' ? response.statusCode : JSON.parse(text);
  };

  async function client(): Promise<void> {
    while (performance.now() - startedAt < seconds * 1000 && latencies.length < MAX_REQUESTS) {
      const n = ++requests;
      const sentAt = performance.now();
      let answer = await send(subject.path, subject.body?.(n));
      if (subject.goOn) answer = await subject.goOn(answer, send);
      const answeredAt = performance.now();
      if (answeredAt >= startedAt) latencies.push(answeredAt - sentAt);
      if (!subject.isRight(answer, n)) {
        throw new Error(`${subject.name} gave a wrong answer: ${JSON.stringify(answer).slice(0, 600)}`);
      }
    }
  }

  await Promise.all(Array.from({ length: clients }, client)).finally(() => pool.destroy());
  const perSecond = latencies.length / ((performance.now() - startedAt) / 1000);
  return { perSecond, p50: percentile(latencies, 0.5), p99: percentile(latencies, 0.99) };
}

/** A server's code takes many thousands of requests to be compiled, so each gets as many, however slow it is. */
export async function warmUp(
  subject: Subject,
  clients: number,
  seconds: number,
  perClient = WARM_UP_PER_CLIENT,
): Promise<void> {
  const giveUpAt = performance.now() + LONGEST_WARM_UP_MS;
  for (let sent = 0; sent < perClient * clients && performance.now() < giveUpAt; ) {
    sent += (await load(subject, clients, seconds)).perSecond * seconds;
  }
}

/** Warms each subject up, measures them in turn for several rounds, and gives each one's medians. */
export async function compare(
  subjects: Subject[],
  clients: number,
  { seconds, rounds }: Pace,
  warmUpPerClient?: number,
): Promise<Figures[]> {
  for (const subject of subjects) await warmUp(subject, clients, seconds, warmUpPerClient);
  return mediansInTurn(subjects, rounds, (subject) => load(subject, clients, seconds, seconds * LEAD_IN));
}

/** Measures each item in turn for several rounds, and gives the median of each of its figures. */
export async function mediansInTurn<Item, Measured extends object>(
  items: Item[],
  rounds: number,
  measure: (item: Item) => Promise<Measured>,
): Promise<Measured[]> {
  const runs = items.map((): Measured[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, item] of items.entries()) runs[index].push(await measure(item));
  }
  return runs.map((measured) => {
    const median = (field: string) =>
      percentile(
        measured.map((one) => one[field]),
        0.5,
      );
    return Object.fromEntries(Object.keys(measured[0]).map((field) => [field, median(field)])) as Measured;
  });
}

/** One client's latency settles sooner than 64 clients' throughput. */
export function briefly({ seconds, rounds }: Pace): Pace {
  return { seconds: seconds / 3, rounds };
}

export function percentile(values: number[], fraction: number): number {
  return Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

export async function timed<Result>(work: () => Result | Promise<Result>): Promise<[number, Result]> {
  const startedAt = performance.now();
  const result = await work();
  return [performance.now() - startedAt, result];
}

/** The slowest answer that a lone client gets from `subject` while `work` is under way. */
export async function slowestDuring<Result>(
  subject: Subject,
  work: Promise<Result>,
): Promise<[number, Result]> {
  let over = false;
  const ended = work.finally(() => {
    over = true;
  });
  let slowest = 0;
  do {
    // So short a run has under a hundred requests, which makes its p99 its slowest.
    slowest = Math.max(slowest, (await load(subject, 1, 0.1)).p99);
  } while (!over);
  return [slowest, await ended];
}
