// One run of an agent in a process of its own. It prints a line of JSON for each thing that happens.
import { json } from 'node:stream/consumers';
import { Toolbooth } from 'toolbooth/sdk';

const FRAMEWORKS = {
  ai: () => import('./ai.js'),
  langgraph: () => import('./langgraph.js'),
  'openai-agents': () => import('./openai-agents.js'),
};

const { runAgent } = await FRAMEWORKS[process.argv[2]]();
const { options, ...run } = await json(process.stdin);
const print = (fields) => console.log(JSON.stringify(fields));

const result = await runAgent({
  ...run,
  booth: new Toolbooth(),
  options: { ...options, onHold: ({ id }) => print({ held: id }) },
  onSave: (saved) => print({ saved }),
});
print({ ...result, returned: true });
// It stays, as a server does, until it is killed.
setInterval(() => {}, 60_000);
