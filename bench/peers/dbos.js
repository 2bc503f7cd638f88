// A durable tool call in DBOS: a workflow of one step, behind Fastify.
import { DBOS } from '@dbos-inc/dbos-sdk';
import { fastify } from 'fastify';
import { Pool } from 'undici';

const target = new Pool(process.env.TARGET_URL);
const headers = { 'content-type': 'application/json' };

async function send(args) {
  const response = await target.request({
    method: 'POST',
    path: '/echo',
    headers,
    body: JSON.stringify(args),
  });
  return response.body.json();
}

const callTool = DBOS.registerWorkflow((args) => DBOS.runStep(() => send(args), { name: 'send' }), {
  name: 'callTool',
});

DBOS.setConfig({
  name: 'bench',
  systemDatabaseUrl: process.env.DATABASE_URL,
  runAdminServer: false,
  enableOTLP: false,
});
await DBOS.launch();

const app = fastify().post('/call', async ({ body }) => ({ result: await callTool(body.arguments) }));
await app.listen({ port: Number(process.env.PORT), host: '127.0.0.1' });
console.log('ready');
