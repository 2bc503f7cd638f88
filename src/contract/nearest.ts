import { distance } from 'fastest-levenshtein';

const LONGEST_COMPARED = 160;

/** The known names that someone who typed `typed` most likely meant, best first. */
export function nearestNames(typed: string, known: Iterable<string>, count = 1): string[] {
  const wanted = fold(typed.slice(0, LONGEST_COMPARED));
  const allowed = Math.max(2, Math.floor(wanted.length / 3));
  const near: { name: string; edits: number }[] = [];
  for (const name of known) {
    const folded = fold(name);
    const edits = distance(wanted, folded);
    const shared = Math.min(wanted.length, folded.length);
    const contained = shared >= 3 && (folded.includes(wanted) || wanted.includes(folded));
    if (edits <= allowed || contained) near.push({ name, edits });
  }
  return near
    .sort((a, b) => a.edits - b.edits)
    .slice(0, count)
    .map(({ name }) => name);
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const [nearest] = nearestNames(typed, known);
  return nearest === undefined ? '' : ` Did you mean ${JSON.stringify(nearest)}?`;
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[_.-]/g, '');
}
