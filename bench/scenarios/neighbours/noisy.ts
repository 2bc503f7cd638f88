// The noisy tenants and their targets. They have a process of their own, at the lowest priority, so that making
// the load delays neither the server nor the clock of the quiet tenant.
import { once } from 'node:events';
import { Client } from '../../../test/support/client.js';
import { Scene } from './load.js';
import { LOADS } from './loads.js';

const { LOAD, SERVER_URL, OPERATOR_TOKEN, DATABASE_URL } = process.env;

function report(outcome: { isRight: boolean; said: string }): void {
  console.log(`outcome ${JSON.stringify(outcome)}`);
}

function fail(error: Error): void {
  report({ isRight: false, said: error.message.slice(0, 500) });
}

process.on('unhandledRejection', fail);
try {
  const makeNoise = await LOADS[LOAD].prepare(
    new Scene(new Client(SERVER_URL, OPERATOR_TOKEN), DATABASE_URL, true),
  );
  console.log('prepared');
  await once(process.stdin, 'data');
  report({ isRight: true, said: await makeNoise() });
} catch (error) {
  fail(error);
}
