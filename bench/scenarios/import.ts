import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { slowestDuring, timed } from '../load.js';
import { atMost, printTable } from '../report.js';
import { calling, echoTenant, peakMemoryDuring, type Stage, startToolbooth } from '../stage.js';

export const about = "Importing a large OpenAPI description, such as Stripe's";

export async function run(stage: Stage): Promise<void> {
  if (!stage.openapi) return console.log('  Skipped: give the description with --openapi FILE.');
  const document = readFileSync(stage.openapi, 'utf8');
  const cluster = await startToolbooth(stage);
  const [tenant, neighbour] = [await cluster.createTenant(), await echoTenant(stage, cluster)];
  await neighbour.agent.call('echo', { n: 0, order: 'warm' });

  const [parseMs] = await timed(() => parse(document, { maxAliasCount: -1 }));
  const request = JSON.stringify({ document, base_url: stage.targetUrl });
  const importing = timed(() => tenant.admin.post('/v1/imports/openapi', request).expect(200));
  const [peak, [slowest, [importMs, { body }]]] = await peakMemoryDuring(
    cluster,
    slowestDuring(calling('Calls', neighbour), importing),
  );

  printTable(
    ['Import', 'value'],
    [
      ['Tools created', String(body.created.length)],
      ['Parsing its YAML, ms', parseMs],
      ['Importing it, ms', importMs],
      ["Another tenant's slowest call meanwhile, ms", slowest],
    ],
  );
  atMost('importing / parsing', importMs / parseMs, 5);
  atMost("the server's peak memory, MiB", peak, 1024);
}
