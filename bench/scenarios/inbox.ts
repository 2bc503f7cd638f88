import { launchChromium, signIn } from '../../scripts/screenshot/browser.js';
import { onCleanup } from '../../test/support/cleanup.js';
import { copyCall } from '../history.js';
import { percentile, timed } from '../load.js';
import { atMost, printTable } from '../report.js';
import { echoArguments, echoTenant, type Stage, startToolbooth } from '../stage.js';

export const about = "Opening the console's inbox in Chromium, with 100 and with 10,000 approvals pending";

const OPENINGS = 11;

export async function run(stage: Stage): Promise<void> {
  const cluster = await startToolbooth(stage);
  const browser = await launchChromium();
  onCleanup(() => browser.close());

  async function inboxOf(pending: number, series: string) {
    const tenant = await echoTenant(stage, cluster);
    await tenant.policy({ preset: 'paranoid' });
    await copyCall(cluster, (await tenant.agent.call('echo', echoArguments(7))).id, series, pending - 1);
    const page = await browser.newPage();
    await signIn(page, `${tenant.url}/console/`, tenant.reviewer.key);
    const open = async () => {
      await page.goto(`${tenant.url}/console/`);
      await page.getByText('A-7').first().waitFor();
    };
    return { pending, open, times: [] as number[] };
  }

  const inboxes = [await inboxOf(100, 'a'), await inboxOf(10_000, 'b')];
  await cluster.sql('ANALYZE calls');
  for (let round = 0; round < OPENINGS; round++) {
    for (const { open, times } of inboxes) times.push((await timed(open))[0]);
  }

  const [few, many] = inboxes.map(({ times }) => percentile(times, 0.5));
  printTable(
    ['Pending', 'p50 ms to the first approval'],
    [
      ['100', few],
      ['10,000', many],
    ],
  );
  atMost('10,000 / 100', many / few, 1.2);
}
