// Lists the commands that a line of Bash would run, wherever in the line they stand.
import { basename } from 'node:path';
import { type CommandArgument, forEachChild, parse, type SyntaxNode, type WordPart } from 'unbash';

/** A word with its quotes removed. Null if only running the line would tell, as for `$NAME`. */
export type CommandWord = string | null;

export interface CommandLine {
  /** The commands that are certainly there. */
  commands: CommandWord[][];
  /** What a wrapper such as `sudo` or `xargs` may run: its options cannot be told from its command. */
  wrapped: CommandWord[][];
  /** Why some commands of the line cannot be known, if so. */
  unreadable?: string;
}

const SHELLS = new Set(['bash', 'sh', 'dash', 'zsh', 'ksh']);
const WRAPPERS = new Set(
  `builtin busybox chroot command doas env exec find flock ionice nice nohup parallel setsid stdbuf strace
   sudo time timeout unshare watch xargs`.split(/\s+/),
);
const DEEPEST_SCRIPT = 8;
const MOST_WRAPPED_WORDS = 200;

export function parseCommands(source: string): CommandLine {
  const line: CommandLine = { commands: [], wrapped: [] };
  readScript(source, line, 0);
  return line;
}

/** Whether what is typed into this program is itself Bash. */
export function startsShell(source: string): boolean {
  const { commands, wrapped } = parseCommands(source);
  return [...commands, ...wrapped].some(([program]) => !program || SHELLS.has(basename(program)));
}

function readScript(source: CommandWord, line: CommandLine, depth: number): void {
  if (source === null || depth > DEEPEST_SCRIPT) {
    line.unreadable ??= 'it runs a script that is put together at run time';
    return;
  }
  if (/(?<!\\)(\\\\)*\\\n?$/.test(source.slice(-200))) line.unreadable ??= 'it ends in a backslash';
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Script' && node.errors?.[0])
      line.unreadable ??= `of a syntax error (${node.errors[0].message})`;
    if (node.type === 'Command' && node.name) readCommand([node.name, ...node.args].map(wordOf), line, depth);
    forEachChild(node, visit);
  };
  visit(parse(source));
}

function readCommand(words: CommandWord[], line: CommandLine, depth: number): void {
  line.commands.push(words);
  const [program, ...args] = words;
  if (program === null || program === undefined) {
    line.unreadable ??= "a program's name is worked out at run time";
    return;
  }
  readInnerScript(words, line, depth);
  if (!WRAPPERS.has(basename(program))) return;
  if (args.length > MOST_WRAPPED_WORDS) line.unreadable ??= `${program} has too many arguments`;
  for (const [index, word] of args.slice(0, MOST_WRAPPED_WORDS).entries()) {
    if (word === null) continue;
    line.wrapped.push(args.slice(index));
    readInnerScript(args.slice(index), line, depth);
  }
  const first = args.find((word) => word === null || !/^(-|\d|\w+=)/.test(word));
  if (first === null && basename(program) !== 'find')
    line.unreadable ??= `what ${program} runs is worked out at run time`;
}

/** `eval`, `trap` and `bash -c` take a line of Bash as an argument. */
function readInnerScript([program, ...args]: CommandWord[], line: CommandLine, depth: number): void {
  const name = basename(program ?? '');
  if (name === 'eval') readScript(args.includes(null) ? null : args.join(' '), line, depth + 1);
  if (name === 'trap' && args[0] !== undefined && args[0] !== '-') readScript(args[0], line, depth + 1);
  if (!SHELLS.has(name)) return;
  const isOption = (word: CommandWord | undefined, letter = ''): boolean =>
    new RegExp(`^[-+]${letter && `[a-z]*${letter}[a-z]*$`}`).test(word ?? '');
  const operand = args.find((word, index) => !isOption(word) && !isOption(args[index - 1], 'o'));
  if (args.some((word) => isOption(word, 'c'))) readScript(operand ?? null, line, depth + 1);
  else if (operand === undefined || args.some((word) => isOption(word, 's'))) {
    if (!args.includes('--version')) line.unreadable ??= `${name} reads its commands from its input`;
  }
}

function wordOf(word: CommandArgument): CommandWord {
  if (word.type === 'Assignment') return word.text;
  // `[` is the name of a program, not the start of a pattern.
  return word.text === '[' || (word.parts ?? []).every(isLiteral) ? word.value : null;
}

function isLiteral(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(isLiteral);
  return part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted';
}
