// Works out each term's part in each tool's score ahead of time (BM25F), so that a search only adds up.
import { inTurns } from '../in-turns.js';
import { FIELD_WEIGHTS, type Field, fieldsOf, type SearchableTool } from './fields.js';
import { termsOf } from './terms.js';

const SATURATION = 1.5;
const LENGTH_PENALTY = 0.75;
const FIELDS = Object.keys(FIELD_WEIGHTS) as Field[];

/** The postings of the term with id `t` lie from `starts[t]` up to `starts[t + 1]`. */
export interface Postings {
  termIds: Map<string, number>;
  starts: Int32Array;
  tools: Int32Array;
  impacts: Float32Array;
}

/** A tool's term ids, field by field. */
type Document = Int32Array[];

export async function buildPostings(catalog: readonly SearchableTool[]): Promise<Postings> {
  const termIds = new Map<string, number>();
  const toolCounts: number[] = [];
  const idOf = (term: string): number => {
    let id = termIds.get(term);
    if (id === undefined) {
      id = toolCounts.push(0) - 1;
      termIds.set(term, id);
    }
    return id;
  };

  const documents: Document[] = [];
  await inTurns(catalog, (tool) => {
    const texts = fieldsOf(tool);
    const fields = FIELDS.map((field) => termsOf(texts[field]).map(idOf));
    for (const id of new Set(fields.flat())) toolCounts[id] = (toolCounts[id] ?? 0) + 1;
    documents.push(fields.map((ids) => Int32Array.from(ids)));
  });

  const starts = new Int32Array(toolCounts.length + 1);
  toolCounts.forEach((count, id) => {
    starts[id + 1] = (starts[id] ?? 0) + count;
  });
  const tools = new Int32Array(starts.at(-1) ?? 0);
  const impacts = new Float32Array(tools.length);
  const next = starts.slice();
  const usualLengths = FIELDS.map((_field, index) => usualLength(documents, index));
  await inTurns(documents, (document, tool) => {
    for (const [id, frequency] of weighTerms(document, usualLengths)) {
      const at = next[id] ?? 0;
      next[id] = at + 1;
      tools[at] = tool;
      impacts[at] = (rarity(toolCounts[id] ?? 1, catalog.length) * frequency) / (frequency + SATURATION);
    }
  });
  return { termIds, starts, tools, impacts };
}

function weighTerms(document: Document, usualLengths: number[]): Map<number, number> {
  const frequencies = new Map<number, number>();
  FIELDS.forEach((field, index) => {
    const ids = document[index] ?? [];
    const relativeLength = ids.length / (usualLengths[index] ?? 1);
    const weight = FIELD_WEIGHTS[field] / (1 - LENGTH_PENALTY + LENGTH_PENALTY * relativeLength);
    for (const id of ids) frequencies.set(id, (frequencies.get(id) ?? 0) + weight);
  });
  return frequencies;
}

/** Among the tools that have the field at all. */
function usualLength(documents: Document[], field: number): number {
  const lengths = documents.map((document) => document[field]?.length ?? 0).filter((length) => length > 0);
  return lengths.reduce((sum, length) => sum + length, 0) / lengths.length || 1;
}

function rarity(toolsWithTerm: number, allTools: number): number {
  return Math.log(1 + (allTools - toolsWithTerm + 0.5) / (toolsWithTerm + 0.5));
}
