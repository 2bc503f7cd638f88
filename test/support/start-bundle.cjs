// Starts the bundle that scripts/bundle-for-tests.js makes, from the bytecode that it saved beside each file.
const { readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');
const { QUICK_FLAGS } = require('./quick-flags.cjs');

// Node's saved bytecode for its own modules holds only until a flag changes, so a server loads the large ones first.
if (process.argv[2] === 'serve') {
  for (const name of ['assert', 'child_process', 'crypto', 'dns', 'http2', 'https', 'worker_threads', 'zlib'])
    require(`node:${name}`);
  void Response;
}
for (const flag of QUICK_FLAGS) setFlagsFromString(flag);

const folder = join(__dirname, '../../dist/bundled');
const requireOutside = createRequire(join(folder, 'main.js'));
const loaded = new Map();

function load(name) {
  if (!name.startsWith('./')) return requireOutside(name);
  if (!loaded.has(name)) {
    const filename = join(folder, name);
    const chunk = { exports: {} };
    loaded.set(name, chunk);
    // V8 compiles the source instead if the bytecode is from another version, or was made under other flags.
    const cachedData = readFileSync(`${filename}.bytecode`);
    const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
    script.runInThisContext()(chunk.exports, load, chunk, filename, folder);
  }
  return loaded.get(name).exports;
}

load('./main.js');
