// Removes secrets from whatever comes back: raw, JSON-escaped, URL-encoded, HTML-escaped or in base64.

import type { Owner } from '../runtime/memory.js';
import { onThread } from '../runtime/threads.js';
import { exactSpellingsOf, findSpellings, type Span, spellingsOf } from './find-secrets.js';

const REDACTED = '[redacted]';

/** One UTF-16 unit takes nine characters when URL-encoded, and more when that is escaped again. */
const LONGEST_ESCAPE = 16;
/** Megabytes of escapes would hold up the event loop for seconds. */
const LONG_CHARACTERS = 256 * 1024;

const scrubOnThread = onThread(import.meta.url, scrubShortJson);

export function scrubText(text: string, secrets: Iterable<string>): string {
  return redact(text, spellingsOf(secrets));
}

/** For text that was cut short: its end may be the start of a secret, so that much more is dropped. */
export function scrubCutText(text: string, secrets: Iterable<string>): string {
  const all = [...secrets];
  const scrubbed = scrubText(text, all);
  const doubtful = LONGEST_ESCAPE * Math.max(0, ...all.map((secret) => secret.length));
  return scrubbed.slice(0, Math.max(0, scrubbed.length - doubtful));
}

export function scrubBytes(bytes: Buffer, secrets: Iterable<string>, cut = false): Buffer {
  const all = [...secrets];
  if (all.length === 0) return bytes;
  const asBytes = all.flatMap((secret) => [secret, Buffer.from(secret).toString('latin1')]);
  // Bytes are searched in every order, so nothing in them is misread.
  const spellings = exactSpellingsOf(all);
  const text = scrubUtf16(bytes, spellings).toString('latin1');
  return Buffer.from((cut ? scrubCutText : scrubText)(text, asBytes), 'latin1');
}

/** Windows programs write UTF-16. Inside a file it may have either byte order, and start at an odd byte. */
function scrubUtf16(bytes: Buffer, spellings: readonly string[]): Buffer {
  let scrubbed = bytes;
  for (const start of [0, 1]) {
    for (const inOrder of [(units: Buffer) => units, (units: Buffer) => Buffer.from(units).swap16()]) {
      const end = scrubbed.length - (Math.abs(scrubbed.length - start) % 2);
      const text = inOrder(scrubbed.subarray(start, Math.max(start, end))).toString('utf16le');
      const clean = redact(text, spellings);
      if (clean === text) continue;
      const units = inOrder(Buffer.from(clean, 'utf16le'));
      scrubbed = Buffer.concat([scrubbed.subarray(0, start), units, scrubbed.subarray(end)]);
    }
  }
  return scrubbed;
}

/** Rewrites only the strings, keys and numbers that hold a secret. Such a number becomes a string. */
export async function scrubJson(json: string, secrets: ReadonlySet<string>, owner: Owner): Promise<string> {
  if (secrets.size === 0) return json;
  return json.length < LONG_CHARACTERS ? scrubShortJson(json, secrets) : scrubOnThread(owner, json, secrets);
}

/** For a thread, and for text whose length the caller has bounded. */
export function scrubShortJson(json: string, secrets: Iterable<string>): string {
  const spellings = spellingsOf(secrets);
  const found = findSpellings(json, spellings).values();
  let secret = found.next().value;
  const pieces: string[] = [];
  let copied = 0;
  for (const { start, end } of secret ? scalarsOf(json) : []) {
    while (secret && secret.end <= start) secret = found.next().value;
    if (!secret) break;
    if (secret.start >= end) continue;
    // A secret that is itself JSON may come back as structure, with whole scalars inside it.
    const inside = secret.start <= start && secret.end >= end;
    pieces.push(
      json.slice(copied, start),
      inside ? `"${REDACTED}"` : redactScalar(json.slice(start, end), spellings),
    );
    copied = end;
  }
  return pieces.join('') + json.slice(copied);
}

function redactScalar(token: string, spellings: readonly string[]): string {
  const text: string = token.startsWith('"') ? JSON.parse(token) : token;
  const clean = redact(text, spellings);
  return clean === text ? token : JSON.stringify(clean);
}

function redact(text: string, spellings: readonly string[]): string {
  let scrubbed = '';
  let copied = 0;
  for (const { start, end } of findSpellings(text, spellings)) {
    scrubbed += text.slice(copied, start) + REDACTED;
    copied = end;
  }
  return scrubbed + text.slice(copied);
}

/** The strings and numbers of well-formed JSON text. */
function* scalarsOf(json: string): Generator<Span> {
  const scalar = /"|-?\d[\d.eE+-]*/g;
  for (let match = scalar.exec(json); match; match = scalar.exec(json)) {
    if (match[0] === '"') {
      let index = scalar.lastIndex;
      while (index < json.length && json[index] !== '"') index += json[index] === '\\' ? 2 : 1;
      scalar.lastIndex = index + 1;
    }
    yield { start: match.index, end: scalar.lastIndex };
  }
}
