// Tables and field lists for people. Everything given to them is made visible.
import { stringifyJson } from '../../json/index.js';
import { visible, visibleLines } from './visible.js';

export type Columns<Row> = Record<string, (row: Row) => unknown>;

const WIDEST_CELL = 64;
const WIDE =
  /[\p{Script=Han}\p{Script=Hangul}\p{Script=Hiragana}\p{Script=Katakana}\p{Emoji_Presentation}\uFF01-\uFF60]/gu;

function textOf(value: unknown, indent?: number): string {
  if (value === null || value === undefined) return '';
  return typeof value === 'string' ? value : stringifyJson(value, indent);
}

function widthOf(text: string): number {
  return [...text.replace(/\p{M}/gu, '')].length + (text.match(WIDE)?.length ?? 0);
}

function cell(value: unknown): string {
  const characters = [...visible(textOf(value)).slice(0, 2 * WIDEST_CELL + 2)];
  return characters.length > WIDEST_CELL
    ? `${characters.slice(0, WIDEST_CELL - 1).join('')}…`
    : characters.join('');
}

/** Long cells are cut, but never in the first column, which names the row. */
export function table<Row>(rows: Row[], columns: Columns<Row>): string {
  const readers = Object.values(columns);
  const lines = [
    Object.keys(columns).map((title) => title.toUpperCase()),
    ...rows.map((row) =>
      readers.map((read, index) => (index === 0 ? visible(textOf(read(row))) : cell(read(row))) || '-'),
    ),
  ];
  const widths = readers.map((_, index) =>
    lines.reduce((most, line) => Math.max(most, widthOf(line[index] ?? '')), 0),
  );
  const padded = (text: string, index: number): string =>
    text + ' '.repeat((widths[index] ?? 0) - widthOf(text));
  return lines.map((line) => line.map(padded).join('  ').trimEnd()).join('\n');
}

/** Each value in full. Its further lines are indented, so that none can pass for a field. Empty ones are left out. */
export function fields(values: Record<string, unknown>): string {
  const shown = Object.entries(values).filter(([, value]) => textOf(value) !== '');
  const width = Math.max(...shown.map(([name]) => name.length)) + 2;
  return shown
    .map(
      ([name, value]) => name.padEnd(width) + visibleLines(textOf(value, 2)).join(`\n${' '.repeat(width)}`),
    )
    .join('\n');
}

export function moment(time: string | null): string {
  return time?.replace(/\.\d+/, '') ?? '';
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
