// Splits names, descriptions and questions into comparable words, in any script.

/** Scripts that are written without spaces, or that attach endings to a word as Korean does. */
const UNSPACED = String.raw`\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const RUN = new RegExp(
  String.raw`((?:(?=[\p{L}\p{M}])[${UNSPACED}])+)|\p{N}+|(?:(?![${UNSPACED}])[\p{L}\p{M}])+`,
  'gu',
);
const ASCII_RUN = /()[A-Za-z]+|\d+/g;
const NOT_ASCII = /[^\t-~]/;
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s$)\p{Ll})/u;
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;
/** Letters that people type plainly, and that Unicode does not take apart. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};
const OWN_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');
const HAN = /\p{sc=Han}/u;
const LONGEST_WORD = 40;

/** Lower-case words without accents, in order. Text without spaces gives overlapping pairs of characters. */
export function splitWords(text: string): string[] {
  const ascii = !NOT_ASCII.test(text);
  const words: string[] = [];
  for (const [run, unspaced] of ascii ? text.matchAll(ASCII_RUN) : text.normalize('NFKC').matchAll(RUN)) {
    if (unspaced) {
      addPairs(words, [...run]);
    } else if (run.length <= LONGEST_WORD) {
      const lower = run.toLowerCase();
      const parts = lower.slice(1) === run.slice(1) ? [] : run.split(CASE_CHANGE);
      // `GitHub` is found by "github" as well as by "git hub".
      const spellings = parts.length > 1 ? [...parts.map((part) => part.toLowerCase()), lower] : [lower];
      for (const word of spellings) words.push(ascii ? word : withoutAccents(word));
    }
  }
  return words;
}

function addPairs(words: string[], characters: string[]): void {
  characters.forEach((character, index) => {
    const next = characters[index + 1];
    if (next !== undefined) words.push(character + next);
    if (characters.length === 1 || HAN.test(character)) words.push(character);
  });
}

function withoutAccents(word: string): string {
  return word
    .normalize('NFD')
    .replace(OPTIONAL_MARKS, '')
    .replace(OWN_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter);
}
