import { stem } from 'porter2';
import { EVERYDAY_STEMS, STOP_WORDS } from './common-words.js';
import { relatedStems } from './related-words.js';
import { splitWords } from './words.js';

const URL_START = /\bhttps?:\/\/(?:www\.)?/gi;
const PREFIX_LENGTH = 4;

/** In these scripts a short word's ending, or an article or preposition joined to its front, spoils its start. */
const INFLECTED = /^[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Devanagari}]/u;
const PIECE_LENGTH = 3;

const PREFIX_MARK = '^';
const PIECE_MARK = '~';
const PAIR_MARK = '+';

/** How much a question's term counts, by its kind. Its numbers are mostly arguments, not what it asks for. */
const WEIGHTS = { stem: 1, prefix: 0.6, related: 0.35, number: 0.3, piece: 0.3, pair: 0.2 };
const EVERYDAY_SHARE = 0.3;

/**
 * Four kinds of term: stems; starts of words, which join what the English stemmer cannot, such as `calc` or another
 * language's endings; pieces of inflected words; and neighbouring stems, so that a phrase counts for more than its words.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  visitTerms(text, (term) => terms.push(term));
  return terms;
}

export function weighQuestion(question: string): Map<string, number> {
  const weights = new Map<string, number>();
  const raise = (term: string, weight: number): void => {
    weights.set(term, Math.max(weight, weights.get(term) ?? 0));
  };
  visitTerms(question.replace(URL_START, ' '), (term, stemmed) =>
    raise(term, weightOf(term) * (EVERYDAY_STEMS.has(stemmed) ? EVERYDAY_SHARE : 1)),
  );
  for (const term of relatedStems(question, [...weights.keys()])) raise(term, WEIGHTS.related);
  return weights;
}

/** `stemmed` is the word that the term comes from. */
function visitTerms(text: string, visit: (term: string, stemmed: string) => void): void {
  let previous: string | undefined;
  for (const word of splitWords(text)) {
    if (STOP_WORDS.has(word)) continue;
    const stemmed = stem(word);
    visit(stemmed, stemmed);
    if (word.length >= PREFIX_LENGTH && !/^\d/.test(word))
      visit(PREFIX_MARK + word.slice(0, PREFIX_LENGTH), stemmed);
    if (INFLECTED.test(word)) {
      for (let end = PIECE_LENGTH; end <= word.length; end++)
        visit(PIECE_MARK + word.slice(end - PIECE_LENGTH, end), stemmed);
    }
    if (previous !== undefined) visit(`${PAIR_MARK}${previous} ${stemmed}`, stemmed);
    previous = stemmed;
  }
}

function weightOf(term: string): number {
  if (term.startsWith(PAIR_MARK)) return WEIGHTS.pair;
  if (term.startsWith(PIECE_MARK)) return WEIGHTS.piece;
  if (/\d/.test(term)) return WEIGHTS.number;
  return term.startsWith(PREFIX_MARK) ? WEIGHTS.prefix : WEIGHTS.stem;
}
