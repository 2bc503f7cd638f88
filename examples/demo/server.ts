import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export interface Server {
  url: string;
  stop(signal: NodeJS.Signals): Promise<void>;
}

/** Runs `toolbooth serve` on a free port, with an embedded database in `dataDir`. Your own settings are left out. */
export async function startServer(dataDir: string, operatorToken: string): Promise<Server> {
  const inherited = Object.entries(process.env).filter(([name]) =>
    /^(PATH|HOME|CONDA_PREFIX|TOOLBOOTH_(?!PUBLIC)\w+_URL)$/.test(name),
  );
  const env = { PORT: '0', TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_OPERATOR_TOKEN: operatorToken };
  const child = spawn(process.execPath, [COMMAND, 'serve'], {
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const exited = once(child, 'close');
  let complaints = '';
  child.stderr.on('data', (text) => {
    complaints += text;
  });
  async function stop(signal: NodeJS.Signals): Promise<void> {
    child.kill(signal);
    await exited;
  }

  for await (const line of createInterface(child.stdout)) {
    if (!line.includes('"msg":"listening"')) continue;
    setImmediate(() => child.stdout.resume());
    return { url: JSON.parse(line).url, stop };
  }
  await exited;
  throw new Error(`Toolbooth did not start.\n${complaints}`);
}
