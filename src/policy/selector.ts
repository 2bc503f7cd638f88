import { RISKS, type Selector } from '../contract/policy.js';
import { compileGlob, isGlob } from './glob.js';
import type { ToolFacts, Toolsets } from './verdict.js';

export { normalizeSelector, type SelectorPlace, type Vocabulary } from './selector-input.js';

/** Terms of one sign, sorted by how they are tested. */
interface Terms {
  names: Set<string>;
  categories: Set<string>;
  tests: ((tool: ToolFacts) => boolean)[];
  toolsets: string[];
}

interface CompiledSelector {
  /** Null where a selector only removes, and so starts from every tool. */
  added: Terms | null;
  removed: Terms | null;
}

/** Null where the answer hangs on a toolset that has been deleted. */
export type Choice = boolean | null;

/** Each toolset's answer for one tool. One that is still being worked out says no, which ends a cycle. */
type Answers = Map<string, Choice>;

const DEEPEST_TOOLSET = 256;
const compiled = new WeakMap<string[], CompiledSelector>();

/**
 * A tool is selected when some term adds it and no term removes it, whatever their order. In doubt it is not,
 * so that deleting a toolset never widens a selector that removes it.
 */
export function selects(selector: Selector, tool: ToolFacts, toolsets: Toolsets): boolean {
  return choiceOf(selector, tool, toolsets) === true;
}

/** For what a selector restricts, where doubt must count the other way. */
export function choiceOf(selector: Selector, tool: ToolFacts, toolsets: Toolsets): Choice {
  return choiceWithin(selector, tool, toolsets, null, 0);
}

function choiceWithin(
  selector: Selector | undefined,
  tool: ToolFacts,
  toolsets: Toolsets,
  answers: Answers | null,
  depth: number,
): Choice {
  if (selector === true) return true;
  if (selector === undefined || depth > DEEPEST_TOOLSET) return null;
  if (selector.length === 0) return false;
  const { added, removed } = compiled.get(selector) ?? compile(selector);
  const isAdded = added ? anyTermFits(added, tool, toolsets, answers, depth) : true;
  if (isAdded === false || !removed) return isAdded;
  const isRemoved = anyTermFits(removed, tool, toolsets, answers, depth);
  return isRemoved === null ? null : !isRemoved && isAdded;
}

function anyTermFits(
  terms: Terms,
  tool: ToolFacts,
  toolsets: Toolsets,
  earlierAnswers: Answers | null,
  depth: number,
): Choice {
  if (terms.names.has(tool.name) || terms.categories.has(tool.category)) return true;
  for (const test of terms.tests) if (test(tool)) return true;
  if (terms.toolsets.length === 0) return false;
  const answers: Answers = earlierAnswers ?? new Map();
  let fits: Choice = false;
  for (const name of terms.toolsets) {
    if (!answers.has(name)) {
      answers.set(name, false);
      answers.set(name, choiceWithin(toolsets.get(name), tool, toolsets, answers, depth + 1));
    }
    const answer = answers.get(name);
    if (answer) return true;
    if (answer === null) fits = null;
  }
  return fits;
}

function compile(selector: string[]): CompiledSelector {
  const result = {
    added: compileTerms(selector.filter((term) => !term.startsWith('!'))),
    removed: compileTerms(selector.filter((term) => term.startsWith('!')).map((term) => term.slice(1))),
  };
  compiled.set(selector, result);
  return result;
}

function compileTerms(written: string[]): Terms | null {
  if (written.length === 0) return null;
  const terms: Terms = { names: new Set(), categories: new Set(), tests: [], toolsets: [] };
  for (const term of written) {
    const colon = term.indexOf(':');
    const prefix = term.slice(0, colon);
    const value = term.slice(colon + 1);
    if (prefix === 'toolset') terms.toolsets.push(value);
    else if (prefix === 'category') terms.categories.add(value);
    else if (prefix === 'tool' && !isGlob(value)) terms.names.add(value);
    else terms.tests.push(compileTest(prefix, value));
  }
  return terms;
}

function compileTest(prefix: string, value: string): (tool: ToolFacts) => boolean {
  switch (prefix) {
    case 'tool': {
      const fits = compileGlob(value);
      return (tool) => fits(tool.name);
    }
    case 'type':
    case 'risk':
      return (tool) => tool[prefix] === value;
    case 'max_risk': {
      const highest = (RISKS as readonly string[]).indexOf(value);
      return (tool) => RISKS.indexOf(tool.risk) <= highest;
    }
    default:
      throw new Error(`The selector term "${prefix}:${value}" was not normalized.`);
  }
}
