// Users' and models' text, made safe to print: it cannot move the cursor, reorder a line or hide a part of itself.
import { stringifyJson } from '../../json/index.js';

const UNSEEN = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
const LONG_GAP = / {40,}/g;

function spell(character: string): string {
  const units = character.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return SHORT_ESCAPES[character] ?? units.join('');
}

/** On one line. */
export function visible(text: string): string {
  return text.replace(UNSEEN, spell).replace(LONG_GAP, (gap) => `⟨${gap.length} spaces⟩`);
}

/** Line by line. A run of empty lines, which could scroll the start away, is counted instead. */
export function visibleLines(text: string): string[] {
  const counted = text.replace(
    /\n(?: {0,39}\n){5,}/g,
    (gap) => `\n⟨${gap.split('\n').length - 2} empty lines⟩\n`,
  );
  return counted.split('\n').map(visible);
}

/** The same value for a program, since JSON's own escapes are used. */
export function visibleJson(value: unknown, indent?: number): string {
  return stringifyJson(value, indent).replace(UNSEEN, (character) =>
    character === '\n' ? character : spell(character),
  );
}
