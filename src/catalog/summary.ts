// A tool's `summary`: a template that says in a person's words what a held call will do. It is read once, so a value
// that looks like a placeholder stays text.
import type { SummaryPart } from '../contract/approvals.js';
import { didYouMean } from '../contract/nearest.js';
import { invalidField } from '../contract/problem.js';
import { type JsonObject, stringifyJson, valueAtPath } from '../json/index.js';
import { pathsInstead } from '../policy/arguments-read.js';

type Source = Exclude<SummaryPart['source'], 'template'>;

interface Placeholder {
  source: Source;
  /** Dotted, below the source. */
  path: string;
  isCents: boolean;
}

const BRACES = /\{\{([^{}]*)\}\}/;
const INSIDE = /^\s*(args|context|facts)\.([^\s.|]+(?:\.[^\s.|]+)*)\s*(?:\|\s*(.*?)\s*)?$/s;
/** What could break the line, turn it round or hide a part of it. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const LONGEST_VALUE = 200;

/** Refuses a template that cannot be read, or that names an argument which the tool's own schema lacks. */
export function checkSummary(template: string, inputSchema: JsonObject | undefined): void {
  const [lacking] = argumentsLacking(template, inputSchema);
  if (lacking) throw invalidField('/summary', `It reads ${lacking}`);
}

/** Names each argument that the template reads and the schema surely lacks, as the end of a sentence. */
export function argumentsLacking(template: string, inputSchema: JsonObject | undefined): string[] {
  return [...new Set(pathsRead(template, 'args'))].flatMap((path) => {
    const others = pathsInstead(inputSchema, path);
    return others ? `args.${path}, which the tool does not have.${didYouMean(path, others)}` : [];
  });
}

/** Likewise for each fact that is not among those which the tool's calls get. */
export function factsLacking(template: string, facts: string[]): string[] {
  const read = new Set(pathsRead(template, 'facts').map((path) => path.replace(/\..*/, '')));
  return [...read]
    .filter((name) => !facts.includes(name))
    .map((name) => `facts.${name}, which the policy does not look up for it.${didYouMean(name, facts)}`);
}

function pathsRead(template: string, source: Source): string[] {
  return parseSummary(template).flatMap((piece) =>
    typeof piece !== 'string' && piece.source === source ? piece.path : [],
  );
}

/** Gives the template's words and placeholders in order, and refuses one that could not be filled. */
function parseSummary(template: string): (string | Placeholder)[] {
  return template
    .trim()
    .split(BRACES)
    .map((piece, index) => (index % 2 ? placeholderOf(piece) : wordsOf(piece)))
    .filter((piece) => piece !== '');
}

function wordsOf(piece: string): string {
  if (/\{\{|\}\}/.test(piece)) throw invalidField('/summary', 'It has a {{ or a }} without its other half.');
  return piece.replace(/\s+/g, ' ');
}

function placeholderOf(inside: string): Placeholder {
  const [, source, path, filter] = INSIDE.exec(inside) ?? [];
  if (path === undefined || /[[\]()]/.test(path)) {
    throw invalidField(
      '/summary',
      `{{${inside}}} cannot be filled. Write a dotted path below args, context or facts, such as {{args.items.0.name}}.`,
    );
  }
  if (filter !== undefined && filter !== 'cents')
    throw invalidField('/summary', `{{${inside}}} cannot be filled. The only filter is "cents".`);
  return { source: source as Source, path, isCents: filter !== undefined };
}

export function fillSummary(template: string, values: Record<Source, JsonObject>): SummaryPart[] {
  return parseSummary(template).map((piece) => {
    if (typeof piece === 'string') return { source: 'template', text: piece, missing: false };
    const { source, path, isCents } = piece;
    const value = valueAtPath(values[source], path);
    if (value === null) return { source, text: `(no ${path})`, missing: true };
    const text = typeof value === 'string' ? value : stringifyJson(value);
    return { source, text: inert(isCents ? fromCents(text) : text), missing: false };
  });
}

/** It moves the point in the digits, so that no amount is rounded. What is no plain number keeps its unit. */
function fromCents(text: string): string {
  const [, sign, whole, fraction = ''] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole === undefined) return `${text} cents`;
  const digits = whole.padStart(3, '0');
  return `${sign}${digits.slice(0, -2)}.${digits.slice(-2)}${fraction}`;
}

/** One short line, in which every character can be seen. */
function inert(text: string): string {
  const start = text.slice(0, LONGEST_VALUE).replace(/[\ud800-\udbff]$/, '');
  const spelled = start.replace(/[\t\n\r ]+/g, ' ').replace(UNSEEN, (character) => {
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    return `[U+${code}]`;
  });
  return start.length < text.length ? `${spelled}…` : spelled;
}
