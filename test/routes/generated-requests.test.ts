import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { makeFixture, parametersIn } from './walk/fixtures.js';
import type { Operation } from './walk/operations.js';
import { PREPARATIONS, type Prepared } from './walk/preparations.js';
import { type Request, startSite } from './walk/site.js';
import { awkwardText, mutated, RUNS, SEED, valuesOf } from './walk/values.js';

const site = await startSite();
const { api, known } = site;
const reading = await site.createTenant();

afterAll(() => site.expectNothingLeftLoopback());

/** What to change about a valid request. Each changes one part, so that the other parts let it get far. */
function changesTo(operation: Operation, { path = {}, body: validBody }: Prepared): Partial<Request>[] {
  const sample = (changes, numRuns = RUNS) => fc.sample<Partial<Request>>(changes, { seed: SEED, numRuns });
  const changes: Partial<Request>[] = [{}];
  const query = operation.parameters.filter((parameter) => parameter.in === 'query');
  if (query.length > 0) {
    const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
    const required = Object.keys(site.requiredQuery(operation));
    const queries = valuesOf(api, { type: 'object', properties, required }, known);
    const brief = (values) => ({ query: { ...values, ...('wait' in properties && { wait: 0 }) } });
    changes.push(
      ...sample(
        fc
          .oneof(
            queries,
            mutated(queries).filter((values) => typeof values === 'object'),
          )
          .map(brief),
      ),
    );
    for (const { name } of query.filter((parameter) => parameter.name !== 'wait')) {
      changes.push(
        ...sample(
          awkwardText.map((text) => brief({ ...site.requiredQuery(operation), [name]: text })),
          RUNS / 8,
        ),
      );
    }
  }
  if (operation.bodySchema) {
    const bodies = valuesOf(api, operation.bodySchema, { ...known, ...validBody });
    const valid = fc.constant(validBody ?? site.validBody(operation, path));
    changes.push(
      ...sample(
        fc.oneof(bodies, mutated(bodies), mutated(valid)).map((body) => ({ body })),
        2 * RUNS,
      ),
    );
  }
  // An empty or dotted segment would name another route.
  const segments = awkwardText.filter((text) => text !== '' && text !== '..');
  for (const name of parametersIn(operation.path)) {
    changes.push(
      ...sample(
        segments.map((text) => ({ path: { [name]: text } })),
        RUNS / 4,
      ),
    );
  }
  for (const { name } of operation.parameters.filter((parameter) => parameter.in === 'header')) {
    changes.push(...['', '"', '\xff', 'x'.repeat(3000)].map((text) => ({ headers: { [name]: text } })));
  }
  return changes;
}

test.concurrent.each(api.operations.map((operation) => [operation.name, operation] as const))(
  '%s never fails, and answers as documented',
  async (_name, operation) => {
    const prepare = PREPARATIONS[operation.name];
    const t = operation.method === 'get' && !prepare ? reading : await site.createTenant();
    const fresh = async (): Promise<Prepared> =>
      prepare ? prepare(t) : { path: await makeFixture(site, t, operation) };
    let prepared = await fresh();
    let successes = 0;
    const faults = new Map();
    for (const [index, change] of changesTo(operation, prepared).entries()) {
      const role = prepared.role ?? operation.roles[index % operation.roles.length];
      const answer = await site.send(t[role] ?? {}, operation, {
        ...prepared,
        ...change,
        path: { ...prepared.path, ...change.path },
      });
      const fault = answer.status >= 500 ? `It answered ${answer.status}.` : api.mismatch(operation, answer);
      if (fault)
        faults.set(fault, {
          role,
          sent: JSON.stringify(change).slice(0, 600),
          got: answer.text.slice(0, 200),
        });
      if (answer.status < 300) successes++;
      const usedUp = answer.status < 300 && ['post', 'delete'].includes(operation.method);
      if (usedUp && !prepared.body) prepared = await fresh();
    }
    expect(faults.size, JSON.stringify([...faults], null, 1)).toBe(0);
    expect(successes, 'No request succeeded. Add the route to PREPARATIONS.').toBeGreaterThan(0);
  },
  RUNS * 10_000,
);
