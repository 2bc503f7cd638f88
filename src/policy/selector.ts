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

/** Each toolset's answer for one tool. One that is still being worked out says no, which ends a cycle. */
type Answers = Map<string, boolean>;

const DEEPEST_TOOLSET = 256;
const compiled = new WeakMap<string[], CompiledSelector>();

/** A tool is selected when some term adds it and no term removes it, whatever their order. */
export function selects(selector: Selector, tool: ToolFacts, toolsets: Toolsets): boolean {
  return selectsWithin(selector, tool, toolsets, null, 0);
}

function selectsWithin(
  selector: Selector,
  tool: ToolFacts,
  toolsets: Toolsets,
  answers: Answers | null,
  depth: number,
): boolean {
  if (selector === true) return true;
  if (selector.length === 0) return false;
  const { added, removed } = compiled.get(selector) ?? compile(selector);
  if (added && !anyTermFits(added, tool, toolsets, answers, depth)) return false;
  return !(removed && anyTermFits(removed, tool, toolsets, answers, depth));
}

function anyTermFits(
  terms: Terms,
  tool: ToolFacts,
  toolsets: Toolsets,
  earlierAnswers: Answers | null,
  depth: number,
): boolean {
  if (terms.names.has(tool.name) || terms.categories.has(tool.category)) return true;
  for (const test of terms.tests) if (test(tool)) return true;
  if (terms.toolsets.length === 0 || depth >= DEEPEST_TOOLSET) return false;
  const answers = earlierAnswers ?? new Map<string, boolean>();
  return terms.toolsets.some((name) => {
    if (!answers.has(name)) {
      answers.set(name, false);
      answers.set(name, selectsWithin(toolsets.get(name) ?? [], tool, toolsets, answers, depth + 1));
    }
    return answers.get(name);
  });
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
