import { didYouMean } from '../../../contract/nearest.js';
import { invalidField } from '../../../contract/problem.js';
import type { Operation } from './operations.js';

/** The operations that `include` chooses. A term that matches none is an error, as it is most likely a slip. */
export function included(operations: Operation[], terms: string[] | undefined): Operation[] {
  if (!terms) return operations;
  const added = new Set(terms.every((term) => term.startsWith('!')) ? operations : []);
  const removed = new Set<Operation>();
  terms.forEach((term, index) => {
    const [, removes, kind, pattern = ''] = /^(!?)(?:(tag|operation):)?(.*)$/s.exec(term) ?? [];
    const pieces = pattern.toLowerCase().split('*');
    const matched = operations.filter((operation) =>
      labelsOf(operation, kind).some((label) => matchesGlob(pieces, label.toLowerCase())),
    );
    if (matched.length === 0) {
      const known = new Set(operations.flatMap((operation) => labelsOf(operation, kind)));
      const detail = `No ${kind ?? 'tag or operation'} matches ${JSON.stringify(pattern)}.`;
      throw invalidField(`/include/${index}`, detail + didYouMean(pattern, known));
    }
    for (const operation of matched) (removes ? removed : added).add(operation);
  });
  return operations.filter((operation) => added.has(operation) && !removed.has(operation));
}

function labelsOf({ name, id, method, path, tags }: Operation, kind: string | undefined): string[] {
  const own = [id || name, name, `${method} ${path}`];
  if (kind === undefined) return [...tags, ...own];
  return kind === 'tag' ? tags : own;
}

/** `pieces` are the parts of a pattern between its stars. */
function matchesGlob([first = '', ...pieces]: string[], text: string): boolean {
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let position = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found === -1) return false;
    position = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
}
