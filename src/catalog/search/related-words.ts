// What a question implies without saying it. Nothing here is about one domain.
import { stem } from 'porter2';

/** The ways in which people and APIs say the same thing. */
const SYNONYMS = [
  'get fetch retrieve read show view display',
  'search find lookup query locate',
  'create make new add generate',
  'delete remove erase drop destroy',
  'update change edit modify set rename',
  'run execute start launch trigger',
  'stop cancel abort terminate',
  'calculate compute',
  'predict forecast estimate',
  'buy purchase order',
  'book reserve',
  'recommend suggest',
  'reply respond answer',
  'validate verify check',
  'information info details',
  'latest newest recent',
  'price cost',
  'image picture photo',
  'directory folder',
  'near nearby nearest closest',
];

/** A value in a question points to tools that take such a value. */
const VALUE_KINDS: readonly [RegExp, string][] = [
  [/\bhttps?:\/\//i, 'url'],
  [/\w@[\w-]{1,63}\.\w/, 'email'],
  [/\b\d{4}-\d\d-\d\d|\b\d\d?\/\d\d?\/\d{4}\b|\b(?:today|tomorrow|yesterday)\b/i, 'date'],
  [/\b\d\d?(?::\d\d\b| ?[ap]m\b)/i, 'time'],
  [/\p{Sc} ?\d|\d ?\p{Sc}/u, 'amount'],
  [/\d ?%/, 'percentage'],
  [/\b\d{1,3}(?:\.\d{1,3}){3}\b/, 'ip'],
];

const SYNONYMS_BY_STEM = new Map(
  SYNONYMS.flatMap((line) => {
    const stems = line.split(' ').map((word) => stem(word));
    return stems.map((one) => [one, stems] as const);
  }),
);

export function relatedStems(question: string, stems: string[]): string[] {
  return [
    ...stems.flatMap((one) => SYNONYMS_BY_STEM.get(one) ?? []),
    ...VALUE_KINDS.filter(([shape]) => shape.test(question)).map(([, word]) => stem(word)),
  ];
}
