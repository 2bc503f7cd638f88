export function isGlob(pattern: string): boolean {
  return pattern.includes('*') || pattern.includes('?');
}

/**
 * `*` stands for any run of characters and `?` for one. Each piece between stars is taken at its
 * first place, which is always right for globs, so nothing backtracks.
 */
export function compileGlob(pattern: string): (name: string) => boolean {
  const [head = '', ...rest] = pattern.split('*');
  const tail = rest.pop();
  if (tail === undefined) return (name) => name.length === head.length && fitsAt(name, head, 0);
  const middle = rest.filter((piece) => piece !== '');
  return (name) => {
    const end = name.length - tail.length;
    if (end < head.length || !fitsAt(name, head, 0) || !fitsAt(name, tail, end)) return false;
    let position = head.length;
    for (const piece of middle) {
      while (position + piece.length <= end && !fitsAt(name, piece, position)) position++;
      position += piece.length;
      if (position > end) return false;
    }
    return true;
  };
}

function fitsAt(name: string, piece: string, start: number): boolean {
  for (let index = 0; index < piece.length; index++) {
    if (piece[index] !== '?' && piece[index] !== name[start + index]) return false;
  }
  return true;
}
