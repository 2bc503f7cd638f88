import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { scratchFolder } from '../../test/support/cleanup.js';
import { startCli } from '../../test/support/cli.js';
import { eventually } from '../../test/support/signals.js';
import { briefly, compare, load, percentile, type Subject, timed } from '../load.js';
import { atMost, printFigures, printTable } from '../report.js';
import { calling, echoTenant, type Stage, startToolbooth } from '../stage.js';

export const about = 'A round trip to an idle runner, and grep on a tree of 20,000 files';

const NEEDLE = 'needleInTheTree';

function largeTree(): string {
  const root = scratchFolder();
  const text = 'export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n'.repeat(
    60,
  );
  for (let folder = 0; folder < 200; folder++) {
    mkdirSync(`${root}/module${folder}`);
    for (let file = 0; file < 100; file++) {
      writeFileSync(
        `${root}/module${folder}/file${file}.js`,
        text + (file === 0 && folder % 20 === 0 ? NEEDLE : ''),
      );
    }
  }
  writeFileSync(`${root}/small.txt`, `${NEEDLE}\n`);
  return root;
}

export async function run(stage: Stage): Promise<void> {
  const cluster = await startToolbooth(stage);
  const tenant = await echoTenant(stage, cluster);
  await tenant.policy({});
  const workspace = largeTree();
  startCli(['runner', '--workspace', workspace], { env: tenant.runner.env, optimised: true });
  await eventually(() => tenant.agent.get('/v1/tools/grep').expect(200));
  const onRunner = (name: string, tool: string, args: object): Subject => ({
    ...calling(name, tenant),
    body: () => ({ tool, arguments: args }),
    isRight: (call) => call.status === 'completed' && JSON.stringify(call.result).includes(NEEDLE),
  });
  const subjects = [
    calling('A plain call', tenant),
    onRunner('read_file on the runner', 'read_file', { path: 'small.txt' }),
  ];
  const searching = onRunner('grep on the runner', 'grep', { pattern: NEEDLE });

  const figures = await compare(subjects, 1, briefly(stage.pace));
  printFigures('1 client', subjects, figures);
  const [alone, through]: number[][] = [[], []];
  while (alone.length < 31) {
    alone.push((await timed(() => promisify(execFile)(rgPath, [NEEDLE, workspace])))[0]);
    through.push((await load(searching, 1, 0.001)).p50);
  }
  const [ripgrep, grep] = [percentile(alone, 0.5), percentile(through, 0.5)];
  printTable(
    ['A search, in turn', 'p50 ms'],
    [
      ['ripgrep alone', ripgrep],
      [searching.name, grep],
    ],
  );

  const [plain, roundTrip] = figures.map(({ p50 }) => p50);
  atMost('round trip / plain call', roundTrip / plain, 5);
  atMost('grep less the round trip / ripgrep', (grep - roundTrip) / ripgrep, 1.5);
}
