import type { SgNode } from '@ast-grep/napi';
import { ToolError } from '../../sdk/tool-error.js';
import { shorten } from '../edit/match.js';
import { Document } from '../workspace/document.js';
import { GRAMMARS, type Grammar, type Language } from './grammars.js';
import { extensionOf, listFiles, onlyExtensions, type Search } from './ripgrep.js';

/** Larger files are generated or minified. */
const LARGEST_SOURCE = 2 * 1024 * 1024;

type AstGrep = typeof import('@ast-grep/napi');

/** ast-grep takes its languages once for the whole process. */
let loading: Promise<AstGrep> | undefined;

async function loadAstGrep(): Promise<AstGrep> {
  const astGrep = await import('@ast-grep/napi');
  astGrep.registerDynamicLanguage({
    python: (await import('@ast-grep/lang-python')).default,
    go: (await import('@ast-grep/lang-go')).default,
    rust: (await import('@ast-grep/lang-rust')).default,
    java: (await import('@ast-grep/lang-java')).default,
  });
  return astGrep;
}

export interface SourceFile {
  path: string;
  grammar: Grammar;
  document: Document;
  root: SgNode;
}

export interface TreeSearch extends Search {
  language?: Language | undefined;
  /** Only files that hold this text, in any case, are parsed. */
  mentioning?: string | undefined;
  limit: number;
}

export interface Findings<Item> {
  matches: Item[];
  truncated: boolean;
  /** Files that could not be parsed, with the reason. */
  skipped?: string[];
}

/** Parses source files in the order of their names, and gathers what `find` finds in each. */
export async function searchTrees<Item>(
  search: TreeSearch,
  find: (file: SourceFile) => Item[],
): Promise<Findings<Item>> {
  const { workspace, language, mentioning, limit } = search;
  const grammars = GRAMMARS.filter((grammar) => language === undefined || grammar.language === language);
  const types = onlyExtensions(grammars.flatMap(({ extensions }) => extensions));
  const filter = mentioning ? ['--files-with-matches', '-F', '-i', `--regexp=${mentioning}`] : ['--files'];
  loading ??= loadAstGrep();
  const [astGrep, paths] = await Promise.all([loading, listFiles(search, [...types, ...filter])]);

  const found: Findings<Item> = { matches: [], truncated: false };
  for (const path of paths) {
    search.signal.throwIfAborted();
    const grammar = grammars.find(({ extensions }) => extensions.includes(extensionOf(path)));
    let document: Document;
    try {
      if (!grammar) throw new ToolError('validation', `${path} is in no language that this search knows.`);
      document = Document.require(await workspace.read(await workspace.locate(path), LARGEST_SOURCE), path);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      found.skipped = [...(found.skipped ?? []), error.message].slice(0, 20);
      continue;
    }
    const root = (await astGrep.parseAsync(grammar.parser, document.text)).root();
    found.matches.push(...find({ path, grammar, document, root }).slice(0, limit + 1));
    if (found.matches.length > limit)
      return { ...found, matches: found.matches.slice(0, limit), truncated: true };
  }
  return found;
}

export function findKinds(root: SgNode, kinds: string[], regex?: string): SgNode[] {
  return root.findAll({ rule: { any: kinds.map((kind) => ({ kind })), ...(regex && { regex }) } });
}

/** Where a node starts, counted from 1, and that line's text. */
export function placeOf(
  { path, document }: SourceFile,
  node: SgNode,
): { path: string; line: number; column: number; text: string } {
  const { line, column } = node.range().start;
  return { path, line: line + 1, column: column + 1, text: shorten(document.lines[line]?.trim()) };
}
