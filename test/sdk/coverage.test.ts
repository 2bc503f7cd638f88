import { expect, test } from 'vitest';
import { Resource } from '../../src/sdk/http/transport.js';
import { Toolbooth } from '../../src/sdk/index.js';
import { Child, REPOSITORY, sharedServer } from '../support/index.js';

/** Operations that no program calls through the client, and who does. */
const NOT_FOR_THE_SDK = {
  'GET /metrics': 'Prometheus reads it',
  'POST /v1/callbacks/{token}': 'answerCallback, at the URL that a webhook was given',
};

function methodsOf(object) {
  const names = [];
  for (
    let level = Object.getPrototypeOf(object);
    level !== Object.prototype;
    level = Object.getPrototypeOf(level)
  ) {
    names.push(...Object.getOwnPropertyNames(level));
  }
  return names.filter((name) => name !== 'constructor' && name !== 'request');
}

/** The first request of every method, when it is called with made-up values. */
async function requestsOfTheSdk() {
  const sent = [];
  const fetch = async (url, { method }) => {
    sent.push(`${method} ${url.split('?')[0]}`);
    return new Response('', { status: 400 });
  };
  const booth = new Toolbooth({ url: '', fetch });
  const anObject = { id: 'x', name: 'x', claim_token: 'x', calls: [{}] };
  for (const group of [booth, ...Object.values(booth).filter((value) => value instanceof Resource)]) {
    for (const name of methodsOf(group)) {
      for (const first of ['x/y', anObject]) {
        const before = sent.length;
        const call = async () => {
          const outcome = group[name](first, 'x', {});
          await (outcome.next ? outcome.next() : outcome);
        };
        await call().catch(() => {});
        if (sent.length > before) break;
      }
    }
  }
  return sent;
}

test('every operation of the API has a method, and every method an operation', async () => {
  const { paths } = await (await sharedServer()).anonymous.read('/openapi.json');
  const operations = Object.entries(paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const sent = await requestsOfTheSdk();
  // A made-up value never equals a fixed segment, so a parameter takes only those.
  const matches = (operation, request) =>
    new RegExp(`^${operation.replace(/\{\w+\}/g, '(x|y|x%2Fy)')}$`).test(request);

  const uncovered = operations.filter((operation) => !sent.some((request) => matches(operation, request)));
  expect(uncovered.sort()).toEqual(Object.keys(NOT_FOR_THE_SDK).sort());
  expect(sent.filter((request) => !operations.some((operation) => matches(operation, request)))).toEqual([]);
});

/** Imports a specifier of the built package, under a hook that refuses every package and every module of Node. */
function importAlone(specifier) {
  const hook = `export function resolve(specifier, context, next) {
    if (!specifier.startsWith('.') && !specifier.startsWith('toolbooth/')) throw new Error('It loads ' + specifier);
    return next(specifier, context);
  }`;
  const script = `import { register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    console.log(Object.keys(await import('${specifier}')).join());`;
  return new Child(process.execPath, ['--input-type=module', '-e', script], { cwd: REPOSITORY }).exited;
}

test('the SDK loads no package and no module of Node, and an adapter only its own framework', async () => {
  const [sdk, adapter] = await Promise.all([importAlone('toolbooth/sdk'), importAlone('toolbooth/sdk/ai')]);
  expect(sdk).toMatchObject({ code: 0, stdout: expect.stringContaining('Toolbooth') });
  expect(adapter.stderr).toMatch(/It loads ai$/m);
});

test("handlers' and results' types are inferred", async () => {
  const compiler = new Child(`${REPOSITORY}node_modules/.bin/tsc`, ['-p', `${REPOSITORY}test/sdk/types`]);
  expect(await compiler.exited).toMatchObject({ code: 0, stdout: '' });
});
