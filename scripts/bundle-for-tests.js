// Joins the built command and its packages into a few files under dist/bundled, which tests start in its place.
// Node spends most of a server's start on finding, reading and compiling modules, and the tests start hundreds of processes.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'rolldown';
import { QUICK_FLAGS } from '../test/support/quick-flags.cjs';

const dist = fileURLToPath(new URL('../dist', import.meta.url));

/** These load a binary or their own files, or are large and seldom used. */
const LEFT_OUTSIDE =
  /^(@ast-grep\/|@pydantic\/|@vscode\/|@fastify\/swagger|jiti|jsonc-parser|pg-native|msgpackr-extract|pino-pretty)/;

/** Modules find threads' entries, migrations and data beside themselves, so each keeps the address of its own file. */
const keepAddresses = {
  name: 'keep-addresses',
  transform: {
    filter: { code: /import\.meta\.url|__dirname|__filename/ },
    handler: (code, file) =>
      code
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(file).href))
        .replace(/(?<!(?:const|let|var) )\b__dirname\b/g, JSON.stringify(dirname(file)))
        .replace(/(?<!(?:const|let|var) )\b__filename\b/g, JSON.stringify(file)),
  },
};

rmSync(`${dist}/bundled`, { recursive: true, force: true });
const { output } = await build({
  input: `${dist}/cli/main.js`,
  platform: 'node',
  external: LEFT_OUTSIDE,
  treeshake: false,
  plugins: [keepAddresses],
  write: false,
  // V8 takes saved bytecode only for scripts, which cannot `import`.
  output: {
    format: 'cjs',
    dynamicImportInCjs: false,
    strict: true,
    keepNames: true,
    strictExecutionOrder: true,
    comments: false,
  },
});

for (const flag of QUICK_FLAGS) setFlagsFromString(flag);
mkdirSync(`${dist}/bundled`);
for (const { fileName, code } of output) {
  const file = `${dist}/bundled/${fileName}`;
  const source = `(function (exports, require, module, __filename, __dirname) {${code.replace(/^#!.*/, '')}\n})`;
  // Left to itself, V8 compiles a function only when it is first called.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: file });
  setFlagsFromString('--lazy');
  writeFileSync(file, source);
  writeFileSync(`${file}.bytecode`, script.createCachedData());
}
