/** An ECMAScript pattern in RE2's syntax, with a bound on the size of the program it compiles to. */
export interface LinearPattern {
  source: string;
  size: number;
}

// Both sets begin with a class and end with a range, so that a hyphen beside them cannot form a new range.
const SPACE = String.raw`\s\x0b\xa0\x{1680}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}\x{2000}-\x{200a}`;
const NOT_SPACE = String.raw`\d\x00-\x08\x0e-\x1f\x21-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;
const ANY_BUT_LINE_END = String.raw`[^\n\r\x{2028}\x{2029}]`;
const UNICODE_CLASS_SIZE = 50;

const ESCAPE = String.raw`\\(?:[pPu]\{[^}]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[(?:\\.|[^\]\\])*\]|\((?:\?(?::|<[^=!>]+>|.))?|\{\d+(?:,\d*)?\}|.`,
  'gsu',
);
const CLASS_TOKEN = new RegExp(`${ESCAPE}|.`, 'gsu');

/**
 * Translates a pattern that `RegExp` accepts. The two dialects read `.`, `\s` and several escapes
 * differently, so anything not known to mean the same (lookarounds, backreferences) gives `undefined`.
 */
export function toLinearSyntax(pattern: string, unicode: boolean): LinearPattern | undefined {
  const enclosing: number[] = [];
  let source = '';
  let size = 0;
  let lastSize = 0;
  for (const token of pattern.match(TOKEN) ?? []) {
    const translated = translateToken(token, unicode);
    if (translated === undefined) return undefined;
    source += translated;
    if (token.startsWith('(')) {
      enclosing.push(size);
    } else if (token === ')') {
      lastSize = size - (enclosing.pop() ?? 0);
    } else if (/^\{\d/.test(token)) {
      size += (lastSize + 1) * Math.max(...(token.match(/\d+/g) ?? []).map(Number));
    } else {
      lastSize = 1 + UNICODE_CLASS_SIZE * (token.match(/\\p/gi)?.length ?? 0);
      size += lastSize;
    }
  }
  return { source, size };
}

function translateToken(token: string, unicode: boolean): string | undefined {
  if (token === '.') return ANY_BUT_LINE_END;
  if (token === '\\b' || token === '\\B') return token;
  if (token.startsWith('(')) return /^\((?:\?:|\?<.+>)?$/.test(token) ? '(?:' : undefined;
  if (token.startsWith('[')) return translateClass(token, unicode);
  if (token.startsWith('\\')) return translateClass(`[${token}]`, unicode);
  // RE2 takes a count with a leading zero for plain text.
  return /[{,]0\d/.test(token) ? undefined : token;
}

function translateClass(token: string, unicode: boolean): string | undefined {
  if (token === '[]') return String.raw`[^\x00-\x{10ffff}]`;
  if (token === '[^]') return String.raw`[\x00-\x{10ffff}]`;
  const members = (token.slice(1, -1).match(CLASS_TOKEN) ?? []).map((member) =>
    translateMember(member, unicode),
  );
  return members.includes(undefined) ? undefined : `[${members.join('')}]`;
}

function translateMember(member: string, unicode: boolean): string | undefined {
  if (member === '[') return '\\[';
  if (!member.startsWith('\\')) return member;
  if (member === '\\s') return SPACE;
  if (member === '\\S') return NOT_SPACE;
  if (/^\\(?:[dDwWfnrtv]|x..|[ -/:-@[-`{-~])$/.test(member)) return member;
  if (/^\\u(?![dD][89a-fA-F])\w{4}$/.test(member)) return `\\x{${member.slice(2)}}`;
  if (!unicode) return undefined;
  if (member.startsWith('\\u{')) return `\\x${member.slice(2)}`;
  return /^\\[pP]\{[LMNPSZ][a-z]?\}$/.test(member) ? member : undefined;
}
