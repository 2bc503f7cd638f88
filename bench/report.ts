import type { Figures, Subject } from './load.js';

export function figure(value: number): string {
  const digits = Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2;
  return value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export function printTable(head: string[], rows: (string | number)[][]): void {
  const cells = [head, ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)),
  );
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const pad = (cell: string, column: number) =>
    column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  console.log(`\n${cells.map((row) => `  ${row.map(pad).join('   ')}`).join('\n')}\n`);
}

export function printFigures(title: string, subjects: Subject[], figures: Figures[]): void {
  printTable(
    [title, 'per second', 'p50 ms', 'p99 ms'],
    subjects.map(({ name }, index) => [
      name,
      figures[index].perSecond,
      figures[index].p50,
      figures[index].p99,
    ]),
  );
}

export function atLeast(what: string, value: number, least: number): void {
  printAim(value >= least, what, value, `at least ${least}`);
}

export function atMost(what: string, value: number, most: number): void {
  printAim(value <= most, what, value, `at most ${most}`);
}

function printAim(isMet: boolean, what: string, value: number, aim: string): void {
  console.log(`  ${isMet ? 'met   ' : 'MISSED'}  ${what}: ${figure(value)} (${aim})`);
}
