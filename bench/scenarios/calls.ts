import { hasRedis } from '../../test/support/redis.js';
import { briefly, compare } from '../load.js';
import { startDbos, startProxy, startToolbox } from '../peers/start.js';
import { atLeast, atMost, printFigures } from '../report.js';
import { calling, echoTenant, type Stage, startToolbooth } from '../stage.js';

export const about = 'Tool calls beside a bare proxy, MCP Toolbox and DBOS';

export async function run(stage: Stage): Promise<void> {
  const toolbooth = async (name: string, options: object) =>
    calling(`Toolbooth, ${name}`, await echoTenant(stage, await startToolbooth(stage, options)));
  const subjects = [
    await startProxy(stage),
    await startToolbox(stage),
    await startDbos(stage),
    await toolbooth('eager start', { eager: true }),
    await toolbooth('BullMQ on Postgres', { eager: false }),
    ...(hasRedis ? [await toolbooth('BullMQ on Redis', { eager: false, queue: 'redis' })] : []),
  ];
  if (!hasRedis) console.log('  redis-server is not installed, so BullMQ on Redis is left out.');

  const many = await compare(subjects, 64, stage.pace);
  printFigures('64 clients', subjects, many);
  const one = await compare(subjects, 1, briefly(stage.pace));
  printFigures('1 client', subjects, one);

  const [proxy, , dbos, eager, postgres, redis] = many.map(({ perSecond }) => perSecond);
  atLeast('eager start / proxy', eager / proxy, 0.4);
  atLeast('eager start / DBOS', eager / dbos, 5);
  if (hasRedis) atLeast('BullMQ on Redis / proxy', redis / proxy, 0.22);
  if (hasRedis) atLeast('BullMQ on Redis / DBOS', redis / dbos, 2.5);
  atLeast('BullMQ on Postgres / DBOS', postgres / dbos, 1.5);
  atMost("p50 at one client, eager start / DBOS's", one[3].p50 / one[2].p50, 0.6);
}
