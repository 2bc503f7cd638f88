// Finds secrets in text, however they were escaped. The text is decoded and searched, instead of being
// matched against a pattern of every spelling, so that no choice of secret makes the search backtrack.

export interface Span {
  start: number;
  end: number;
}

/** A URL inside JSON text inside a JSON string is three layers deep. */
const MAX_LAYERS = 3;

/** Shorter pieces of base64 turn up in ordinary text by chance. */
const MIN_BASE64_LENGTH = 6;

const ESCAPE = new RegExp(
  [
    /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|["'\\/bfnrt])/,
    /%[0-7][\da-fA-F]|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}/,
    /&(?:amp|lt|gt|quot|apos|#\d{1,6}|#[xX][\da-fA-F]{1,5});/,
  ]
    .map((kind) => kind.source)
    .join('|'),
  'g',
);

const NAMED_ESCAPES = new Map(
  Object.entries({
    '\\b': '\b',
    '\\f': '\f',
    '\\n': '\n',
    '\\r': '\r',
    '\\t': '\t',
    '&amp;': '&',
    '&lt;': '<',
    '&gt;': '>',
    '&quot;': '"',
    '&apos;': "'",
  }),
);

/** The texts to look for: each secret as it is, as a form writes it, and in base64. */
export function spellingsOf(secrets: Iterable<string>): string[] {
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
    const decoded = layer.replace(ESCAPE, decode);
    if (decoded.length === layer.length) break;
    layer = decoded;
  }
  return layers;
}

function decode(escaped: string): string {
  const named = NAMED_ESCAPES.get(escaped);
  if (named !== undefined) return named;
  if (escaped[0] === '&') return String.fromCodePoint(Number(`0${escaped.slice(2, -1)}`));
  if (escaped[0] === '\\') return escaped.length === 2 ? escaped.slice(1) : fromHex(escaped.slice(2));
  if (escaped.length === 3) return fromHex(escaped.slice(1));
  return Buffer.from(escaped.replaceAll('%', ''), 'hex').toString();
}

function fromHex(digits: string): string {
  return String.fromCharCode(Number.parseInt(digits, 16));
}

/** Turns spans of the decoded text into spans of the text that it was decoded from. */
function beforeDecoding(text: string, spans: Span[]): Span[] {
  if (spans.length === 0) return spans;
  const escapes = text.matchAll(ESCAPE);
  let next = escapes.next().value;
  let shrunk = 0;
  const locate = (decodedOffset: number): number => {
    for (; next && next.index - shrunk < decodedOffset; next = escapes.next().value) {
      shrunk += next[0].length - decode(next[0]).length;
    }
    return decodedOffset + shrunk;
  };
  return spans.map(({ start, end }) => ({ start: locate(start), end: locate(end) }));
}

function occurrences(text: string, spelling: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(spelling); start !== -1; ) {
    const end = start + spelling.length;
    const last = spans.at(-1);
    if (last?.end === start) last.end = end;
    else spans.push({ start, end });
    start = text.indexOf(spelling, end);
  }
  return spans;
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
