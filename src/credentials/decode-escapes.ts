// Decodes one layer of JSON, URL and HTML escapes. A reply may be megabytes of nothing but escapes, so this
// works on code units instead of calling back from a regular expression.

const BACKSLASH = 0x5c;
const PERCENT = 0x25;
const AMPERSAND = 0x26;
const SEMICOLON = 0x3b;

const SHORT_ESCAPES = new Map(
  [...'"\'\\/bfnrt'].map((letter, index) => [letter.charCodeAt(0), '"\'\\/\b\f\n\r\t'.charCodeAt(index)]),
);

const ENTITIES = Object.entries({ '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'" });

/** Reads the escape at a position. Each method returns its code point or -1, and sets `end`. */
class EscapeReader {
  end = 0;

  constructor(private readonly text: string) {}

  backslash(at: number): number {
    const letter = this.text.charCodeAt(at + 1);
    const digits = letter === 0x75 ? 4 : letter === 0x78 ? 2 : 0;
    this.end = at + 2 + digits;
    return digits > 0 ? this.hex(at + 2, digits) : (SHORT_ESCAPES.get(letter) ?? -1);
  }

  /** One character of percent-encoded UTF-8. */
  percent(at: number): number {
    const lead = this.hex(at + 1, 2);
    this.end = at + 3;
    if (lead < 0x80) return lead;
    if (lead < 0xc2 || lead > 0xf4) return -1;
    const following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    let point = lead & (0x3f >> following);
    for (let count = 0; count < following; count++, this.end += 3) {
      const byte = this.text.charCodeAt(this.end) === PERCENT ? this.hex(this.end + 1, 2) : -1;
      if (byte >> 6 !== 2) return -1;
      point = (point << 6) | (byte & 0x3f);
    }
    return point;
  }

  entity(at: number): number {
    const { text } = this;
    if (text[at + 1] !== '#') {
      const second = text[at + 1];
      const [name = '', character] =
        ENTITIES.find(([known]) => known[1] === second && text.startsWith(known, at)) ?? [];
      this.end = at + name.length;
      return character?.charCodeAt(0) ?? -1;
    }
    const radix = text[at + 2] === 'x' || text[at + 2] === 'X' ? 16 : 10;
    const first = at + (radix === 16 ? 3 : 2);
    let point = 0;
    for (this.end = first; this.end <= first + 7; ) {
      const digit = this.hex(this.end, 1);
      if (text.charCodeAt(this.end++) === SEMICOLON)
        return this.end > first + 1 && point <= 0x10ffff ? point : -1;
      if (digit < 0 || digit >= radix) break;
      point = point * radix + digit;
    }
    return -1;
  }

  private hex(at: number, digits: number): number {
    let value = 0;
    for (let index = at; index < at + digits; index++) {
      const unit = this.text.charCodeAt(index);
      const letter = unit | 0x20;
      if (unit >= 0x30 && unit <= 0x39) value = value * 16 + unit - 0x30;
      else if (letter >= 0x61 && letter <= 0x66) value = value * 16 + letter - 0x57;
      else return -1;
    }
    return value;
  }
}

/** `origins`, if given, receives for each offset of the result, and its end, the offset that it came from. */
export function decodeEscapes(text: string, origins?: Uint32Array): string {
  if (!origins && !/[\\%&]/.test(text)) return text;
  const reader = new EscapeReader(text);
  const bytes = Buffer.allocUnsafe(text.length * 2);
  let length = 0;
  const write = (unit: number, from: number): void => {
    if (origins) origins[length] = from;
    bytes[length * 2] = unit;
    bytes[length++ * 2 + 1] = unit >> 8;
  };
  for (let at = 0; at < text.length; ) {
    const unit = text.charCodeAt(at);
    let point = -1;
    if (unit === BACKSLASH) point = reader.backslash(at);
    else if (unit === PERCENT) point = reader.percent(at);
    else if (unit === AMPERSAND) point = reader.entity(at);
    if (point > 0xffff) write(0xd7c0 + (point >> 10), at);
    write(point < 0 ? unit : point > 0xffff ? 0xdc00 + (point & 0x3ff) : point, at);
    at = point < 0 ? at + 1 : reader.end;
  }
  if (origins) origins[length] = text.length;
  return length === text.length ? text : bytes.toString('utf16le', 0, length * 2);
}
