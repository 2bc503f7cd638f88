import { stem } from 'porter2';
import { relatedStems } from './related-words.js';
import { splitWords } from './words.js';

/** Words that carry a sentence's grammar or courtesy, and say nothing of its subject. */
const STOP_WORDS = new Set(
  `a about also am an and any are as at be been being but by can could d did do does for from had has have he hello her
  hey hi him his how i if im in into is it its just kindly let like ll m may me might must my need of on or our please
  re really s shall she should so some such t than thank thanks that the their them then there these they this those to
  us ve very want was we were what when where which while who whom why will wish with would you your`.split(
    /\s+/,
  ),
);

const URL_START = /\bhttps?:\/\/(?:www\.)?/gi;
const PREFIX_LENGTH = 4;

const PREFIX_MARK = '^';
const PAIR_MARK = '+';

/** How much a question's term counts, by its kind. Its numbers are mostly arguments, not what it asks for. */
const WEIGHTS = { stem: 1, prefix: 0.6, related: 0.35, number: 0.3, pair: 0.2 };

/**
 * Three kinds of term: stems; starts of words, which join what the English stemmer cannot, such as `calc` or another
 * language's endings; and neighbouring stems, so that a phrase counts for more than its words apart.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  let previous: string | undefined;
  for (const word of splitWords(text)) {
    if (STOP_WORDS.has(word)) continue;
    const stemmed = stem(word);
    terms.push(stemmed);
    if (word.length >= PREFIX_LENGTH && !/^\d/.test(word))
      terms.push(PREFIX_MARK + word.slice(0, PREFIX_LENGTH));
    if (previous !== undefined) terms.push(`${PAIR_MARK}${previous} ${stemmed}`);
    previous = stemmed;
  }
  return terms;
}

export function weighQuestion(question: string): Map<string, number> {
  const terms = termsOf(question.replace(URL_START, ' '));
  return new Map([
    ...relatedStems(question, terms).map((term) => [term, WEIGHTS.related] as const),
    ...terms.map((term) => [term, weightOf(term)] as const),
  ]);
}

function weightOf(term: string): number {
  if (term.startsWith(PAIR_MARK)) return WEIGHTS.pair;
  if (/\d/.test(term)) return WEIGHTS.number;
  return term.startsWith(PREFIX_MARK) ? WEIGHTS.prefix : WEIGHTS.stem;
}
