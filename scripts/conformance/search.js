import { readFileSync } from 'node:fs';
import { withServer } from './server.js';
import { BFCL_FILES, readBfcl, readMcpTools } from './tool-sets.js';

/** Textbook BM25's recall on the first catalog as it was first measured, which search must beat as well. */
const TARGET = [77.5, 95];
const RANKS = [1, 5];

/** Search through the API, beside textbook BM25, on three catalogs. */
export function run(dataDirectory) {
  const own = JSON.parse(readFileSync(new URL('./search-questions.json', import.meta.url), 'utf8'));
  const catalogs = [
    ...BFCL_FILES.map((file) => ({ title: file, ...fromBfcl(readBfcl(dataDirectory, file)) })),
    { title: 'mcp-tools (model-labelled)', tools: readMcpTools(dataDirectory), questions: own.questions },
  ];
  return withServer(async (createTenant) => {
    const lines = [];
    const misses = [];
    for (const { title, tools, questions } of catalogs) {
      const tenant = await createTenant();
      await tenant('/v1/imports/tools', tools);
      const ours = await recall(questions, async (q) => {
        const { body } = await tenant(`/v1/catalog/search?${new URLSearchParams({ q, limit: 5 })}`);
        return body.data.map(({ name }) => name);
      });
      const textbook = await recall(questions, textbookBm25(tools));
      const bars = lines.length === 0 ? textbook.map((bar, index) => Math.max(bar, TARGET[index])) : textbook;
      if (ours.some((figure, index) => figure <= bars[index])) misses.push(`${title}: no better than BM25`);
      const percent = (figures) => figures.map((figure) => `${figure.toFixed(1)}%`).join(' and ');
      lines.push(
        `${title}, ${tools.length} tools, ${questions.length} questions: ${percent(ours)} (BM25 ${percent(textbook)})`,
      );
    }
    return { passed: misses.length === 0, summary: ['recall@1 and recall@5', ...lines].join('\n  '), misses };
  });
}

/** One catalog of the first definition of each name. */
function fromBfcl(entries) {
  const tools = new Map();
  for (const tool of entries.flatMap((entry) => entry.tools))
    if (!tools.has(tool.name)) tools.set(tool.name, tool);
  const questions = entries.map(({ question, answers }) => [question, ...answers.flatMap(Object.keys)]);
  return { tools: [...tools.values()], questions };
}

async function recall(questions, search) {
  const places = [];
  for (const [question, ...right] of questions) {
    places.push((await search(question)).findIndex((name) => right.includes(name)));
  }
  return RANKS.map(
    (rank) => (100 * places.filter((place) => place >= 0 && place < rank).length) / places.length,
  );
}

/** k1 1.2 and b 0.75, over split names, descriptions, and parameters' names and descriptions. */
function textbookBm25(tools, k1 = 1.2, b = 0.75) {
  const wordsOf = (text) =>
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const documents = tools.map(({ name, description, parameters, inputSchema }) => {
    const properties = Object.entries((parameters ?? inputSchema).properties ?? {});
    const words = wordsOf(
      [name, description, ...properties.flatMap(([key, value]) => [key, value.description])].join(' '),
    );
    const counts = new Map();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { name, counts, length: words.length };
  });
  const usualLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  return (question) => {
    const scored = documents.map(({ name }) => ({ name, score: 0 }));
    for (const word of wordsOf(question)) {
      const holders = documents.filter(({ counts }) => counts.has(word)).length;
      const rarity = Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5));
      documents.forEach(({ counts, length }, index) => {
        const count = counts.get(word) ?? 0;
        scored[index].score +=
          (rarity * count * (k1 + 1)) / (count + k1 * (1 - b + (b * length) / usualLength));
      });
    }
    return scored.sort((one, other) => other.score - one.score).map(({ name }) => name);
  };
}
