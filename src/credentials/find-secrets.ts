// Finds secrets in text, however they were escaped. The text is decoded and searched, instead of being
// matched against a pattern of every spelling, so that no choice of secret makes the search backtrack.
import { decodeEscapes } from './decode-escapes.js';

export interface Span {
  start: number;
  end: number;
}

/** A URL inside JSON text inside a JSON string is three layers deep. */
const MAX_LAYERS = 3;

/** Shorter pieces of base64 turn up in ordinary text by chance. */
const MIN_BASE64_LENGTH = 6;

/** Past this many finds of one spelling, the rest of the text counts as one, which bounds the work. */
const MAX_FINDS = 20_000;

/** `indexOf` can take the product of both lengths, so it is given only this much of a spelling. */
const ANCHOR_LENGTH = 32;

/** The texts to look for in decoded text: the exact spellings, and each secret as misread UTF-16. */
export function spellingsOf(secrets: Iterable<string>): string[] {
  const all = [...secrets];
  return [...new Set([...exactSpellingsOf(all), ...all.flatMap((secret) => asMisreadUtf16(secret.trim()))])];
}

/** UTF-16 that nothing announces is read as UTF-8, and the label `utf-16` as little-endian, whatever the sender meant. */
function asMisreadUtf16(secret: string): string[] {
  if (secret === '') return [];
  return [[...secret].join('\0'), Buffer.from(secret, 'utf16le').swap16().toString('utf16le')];
}

/** Each secret as it is, as a form writes it, and in base64. */
export function exactSpellingsOf(secrets: Iterable<string>): string[] {
  const spellings = new Set<string>();
  for (const stored of secrets) {
    // A value read from a file ends in a newline, which a header does not carry.
    const secret = stored.trim();
    if (secret === '') continue;
    // What looks like an escape in the secret itself is decoded along with the text around it.
    for (const layer of layersOf(secret)) spellings.add(layer).add(layer.replaceAll(' ', '+'));
    for (const encoded of base64Spellings(secret)) {
      spellings.add(encoded).add(encoded.replaceAll('+', '-').replaceAll('/', '_'));
    }
  }
  return [...spellings];
}

/** Where any of the spellings stands in the text, in order and without overlaps. */
export function findSpellings(text: string, spellings: readonly string[]): Span[] {
  if (spellings.length === 0) return [];
  let spans: Span[] = [];
  for (const layer of layersOf(text).reverse()) {
    spans = merge([
      ...beforeDecoding(layer, spans),
      ...spellings.flatMap((each) => occurrences(layer, each)),
    ]);
  }
  return spans;
}

/** Inside longer data the secret may start at any of three offsets, and its edges mix with its neighbours. */
function base64Spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const whole = bytes.toString('base64');
  const inner = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const pieces = [whole.replaceAll('=', ''), ...inner];
  return [whole, ...pieces.filter((piece) => piece.length >= MIN_BASE64_LENGTH)];
}

/** The text, and what it becomes as one layer of escapes after another is decoded. */
function layersOf(text: string): string[] {
  const layers = [text];
  for (let layer = text; layers.length <= MAX_LAYERS; layers.push(layer)) {
    const decoded = decodeEscapes(layer);
    if (decoded.length === layer.length) break;
    layer = decoded;
  }
  return layers;
}

/** Turns spans of the decoded text into spans of the text that it was decoded from. */
function beforeDecoding(text: string, spans: Span[]): Span[] {
  if (spans.length === 0) return spans;
  const origins = new Uint32Array(text.length + 1);
  decodeEscapes(text, origins);
  return spans.map(({ start, end }) => ({ start: origins[start] ?? 0, end: origins[end] ?? text.length }));
}

/** Knuth-Morris-Pratt, which lets `indexOf` skip ahead whenever nothing is partly matched. */
function occurrences(text: string, spelling: string): Span[] {
  const anchor = spelling.slice(0, ANCHOR_LENGTH);
  const spans: Span[] = [];
  let borders: Uint32Array | undefined;
  for (let at = text.indexOf(anchor); at !== -1; at = text.indexOf(anchor, at)) {
    borders ??= bordersOf(spelling);
    let matched = 0;
    do {
      matched = extend(spelling, borders, matched, text.charCodeAt(at++));
    } while (matched > 0 && matched < spelling.length && at < text.length);
    if (matched < spelling.length) continue;
    if (spans.length === MAX_FINDS) return [...spans, { start: at - matched, end: text.length }];
    spans.push({ start: at - matched, end: at });
  }
  return spans;
}

/** For each prefix, the length of the longest shorter prefix that also ends it. */
function bordersOf(spelling: string): Uint32Array {
  const borders = new Uint32Array(spelling.length);
  for (let at = 1; at < spelling.length; at++) {
    borders[at] = extend(spelling, borders, borders[at - 1] ?? 0, spelling.charCodeAt(at));
  }
  return borders;
}

function extend(spelling: string, borders: Uint32Array, matched: number, unit: number): number {
  let length = matched;
  while (length > 0 && spelling.charCodeAt(length) !== unit) length = borders[length - 1] ?? 0;
  return spelling.charCodeAt(length) === unit ? length + 1 : 0;
}

function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else merged.push(span);
  }
  return merged;
}
