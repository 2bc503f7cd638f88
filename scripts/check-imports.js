// Checks that imports point down the layers, that clients stay apart from the server, and that there is no cycle.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** From the top down. A folder may import from its own layer and from any below. */
const LAYERS = [
  ['cli'],
  ['server'],
  ['routes'],
  ['workers'],
  ['approvals', 'notifications', 'monitoring'],
  ['calls'],
  ['catalog'],
  ['tool-types'],
  ['credentials', 'sessions', 'grants', 'audit'],
  ['access'],
  ['tenants'],
  ['policy', 'schema', 'formats'],
  ['contract', 'egress', 'db', 'json'],
  ['runtime'],
];
/** They reach the server over HTTP. Only `cli` imports them, and they share nothing but the SDK. */
const CLIENTS = ['sdk', 'runner', 'console'];
/** Pure, and shared so that the runner reads a selector and a shell line exactly as the server does. */
const SHARED_WITH_RUNNER = ['policy/selector.ts', 'policy/glob.ts', 'policy/shell/parse-commands.ts'];

const STATIC_IMPORT = /^(?:import|export)\s+(type\s+)?(?:[\w$*\s{},]+?\sfrom\s+)?'([^']+)';/gm;
const DYNAMIC_IMPORT = /\bimport\(\s*'([^']+)'/g;

/** What is wrong with the imports of the files under `source`, a sentence for each fault. */
export function importFaults(source) {
  const graph = readGraph(source);
  const faults = [...graph].flatMap(([file, imports]) => {
    if (layerOf(file) < 0 && !isClient(file)) return [`${file} is in no layer. Add its folder to LAYERS.`];
    return imports.flatMap((imported) => {
      const reason = imported.local && objection(graph, file, imported);
      return reason ? [`${file} imports ${imported.target}, ${reason}.`] : [];
    });
  });
  // One import that points up makes many cycles, which would only hide it.
  if (faults.length > 0) return faults;
  const sentences = (what, found) =>
    found.map((cycle) => `These ${what} form a cycle: ${cycle.join(' → ')}.`);
  return [
    ...sentences('files', cycles(loadingEdges(graph))),
    ...sentences('folders', cycles(folderEdges(graph))),
  ];
}

function readGraph(source) {
  const files = readdirSync(source, { recursive: true }).filter(
    (file) => /\.tsx?$/.test(file) && !file.startsWith('db/generated/'),
  );
  const byStem = new Map(files.map((file) => [file.replace(/\.tsx?$/, ''), file]));
  return new Map(
    files.sort().map((file) => {
      const text = readFileSync(join(source, file), 'utf8');
      const describe = (specifier, kind) => {
        if (!specifier.startsWith('.')) return { target: specifier, local: false, kind };
        const path = join(dirname(file), specifier);
        return { target: byStem.get(path.replace(/\.[jt]sx?$/, '')) ?? path, local: true, kind };
      };
      const imports = [
        ...[...text.matchAll(STATIC_IMPORT)].map(([, type, from]) => describe(from, type ? 'type' : 'value')),
        ...[...text.matchAll(DYNAMIC_IMPORT)].map(([, from]) => describe(from, 'lazy')),
      ];
      return [file, imports];
    }),
  );
}

const folderOf = (file) => file.split('/')[0];
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));
const isClient = (file) => CLIENTS.includes(folderOf(file));

function objection(graph, file, { target, kind }) {
  const [from, to] = [folderOf(file), folderOf(target)];
  if (from === to || from === 'cli') return undefined;
  if (!isClient(file)) {
    if (isClient(target)) return 'which is a client';
    return layerOf(target) >= 0 && layerOf(target) < layerOf(file) ? 'which is in a higher layer' : undefined;
  }
  if (to === 'sdk' || to === 'json') return undefined;
  if (from === 'runner' && SHARED_WITH_RUNNER.includes(target)) return undefined;
  if (to !== 'contract') return "which is not a client's to import";
  return kind === 'type' || needsNoPackage(graph, target)
    ? undefined
    : 'which loads a package: import only its types';
}

function needsNoPackage(graph, file, seen = new Set()) {
  if (seen.has(file)) return true;
  seen.add(file);
  return (graph.get(file) ?? []).every(
    ({ target, local, kind }) => kind === 'type' || (local && needsNoPackage(graph, target, seen)),
  );
}

/** Types are erased and a lazy import comes later, so neither can make a cycle when the modules load. */
function loadingEdges(graph) {
  const loaded = (imports) => imports.filter(({ local, kind }) => local && kind === 'value');
  return new Map([...graph].map(([file, imports]) => [file, loaded(imports).map(({ target }) => target)]));
}

/** Which folders import which of their siblings, at any depth and types included. */
function folderEdges(graph) {
  const edges = new Map();
  for (const [file, imports] of graph) {
    for (const { target } of imports.filter(({ local }) => local)) {
      const [from, to] = [dirname(file).split('/'), dirname(target).split('/')];
      const depth = from.findIndex((name, index) => name !== to[index]);
      if (depth < 0 || depth >= to.length) continue;
      const [importer, imported] = [from, to].map((path) => path.slice(0, depth + 1).join('/'));
      edges.set(importer, (edges.get(importer) ?? new Set()).add(imported));
    }
  }
  return edges;
}

function cycles(edges) {
  const found = [];
  const done = new Set();
  function visit(node, trail) {
    if (trail.includes(node)) found.push([...trail.slice(trail.indexOf(node)), node]);
    if (trail.includes(node) || done.has(node)) return;
    for (const next of edges.get(node) ?? []) visit(next, [...trail, node]);
    done.add(node);
  }
  for (const node of edges.keys()) visit(node, []);
  return found;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const faults = importFaults(fileURLToPath(new URL('../src', import.meta.url)));
  console.log(faults.join('\n') || 'Imports point down the layers and form no cycle.');
  process.exitCode = faults.length > 0 ? 1 : 0;
}
