import { execFile } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';

const OLDEST_MAJOR = 14;

/** PostgreSQL's programs, as installed on this machine. */
export interface Installation {
  binDir: string;
  major: number;
}

export class PostgresMissingError extends Error {
  override readonly name = 'PostgresMissingError';
}

/** Folders that hold one entry per version, with the entries' names. Each entry has a `bin`. */
const VERSIONED_FOLDERS: [folder: string, entry: RegExp][] = [
  ['/usr/lib/postgresql', /^\d+$/],
  ['/usr', /^pgsql-\d+$/],
  ['/usr/lib', /^postgresql\d+$/],
  ['/opt/homebrew/opt', /^postgresql/],
  ['/usr/local/opt', /^postgresql/],
  ['/home/linuxbrew/.linuxbrew/opt', /^postgresql/],
  ['/Applications/Postgres.app/Contents/Versions', /^\d+$/],
];
const CONDA_FOLDERS = ['miniforge3', 'miniconda3', 'anaconda3', 'micromamba'];

/** The installations that have `program`, the newest first. With `binDir`, only that folder is looked at. */
export async function findInstallations(program: string, binDir?: string): Promise<Installation[]> {
  const paths = (binDir === undefined ? await likelyFolders() : [binDir])
    .map((folder) => join(folder, program))
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    // Debian links its clients to one wrapper script, which is no installation.
    .filter((path) => basename(path) === program);
  const found = await Promise.all(
    [...new Set(paths)].map(async (path) => ({
      binDir: dirname(path),
      major: Number(/\(PostgreSQL\) (\d+)/.exec(await outputOf(path, '--version'))?.[1]),
    })),
  );
  return found.filter(({ major }) => major >= OLDEST_MAJOR).sort((a, b) => b.major - a.major);
}

async function likelyFolders(): Promise<string[]> {
  const { PATH = '', CONDA_PREFIX } = process.env;
  const prefixes = [
    ...VERSIONED_FOLDERS.flatMap(([folder, entry]) =>
      (existsSync(folder) ? readdirSync(folder) : [])
        .filter((name) => entry.test(name))
        .map((name) => join(folder, name)),
    ),
    ...CONDA_FOLDERS.map((name) => join(homedir(), name)),
    CONDA_PREFIX ?? '/opt/conda',
    '/usr/local/pgsql',
  ];
  return [
    await outputOf('pg_config', '--bindir'),
    ...PATH.split(delimiter),
    ...prefixes.map((prefix) => join(prefix, 'bin')),
  ].filter((folder) => folder !== '');
}

/** What a program prints, or nothing if it is missing or fails. */
export async function outputOf(program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args)).stdout.trim();
  } catch {
    return '';
  }
}

/** The one command that installs the PostgreSQL server on this machine, if its package manager is known. */
export function installCommand(): string | undefined {
  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  const commands = {
    'apt-get': `${sudo}apt-get update && ${sudo}apt-get install -y postgresql`,
    dnf: `${sudo}dnf install -y postgresql-server`,
    apk: `${sudo}apk add postgresql`,
    pacman: `${sudo}pacman -S --noconfirm postgresql`,
    zypper: `${sudo}zypper install -y postgresql-server`,
    brew: 'brew install postgresql@17',
    conda: 'conda install -y -c conda-forge postgresql',
  };
  const path = (process.env.PATH ?? '').split(delimiter);
  return Object.entries(commands).find(([program]) =>
    path.some((folder) => existsSync(join(folder, program))),
  )?.[1];
}

/** The installation for a database of version `major`, or for a new database the newest one. */
export async function chooseInstallation(major: number | undefined, binDir?: string): Promise<Installation> {
  const found = await findInstallations('postgres', binDir);
  const chosen = found.find((installation) => major === undefined || installation.major === major);
  if (chosen) return chosen;
  if (found.length > 0) {
    throw new Error(
      `The data folder was made by PostgreSQL ${major}, and only ${found.map((each) => each.major).join(' and ')} ` +
        `was found. Install PostgreSQL ${major}, or point TOOLBOOTH_POSTGRES_BIN at its programs. ` +
        'To change versions, run "toolbooth backup" with the old one and "toolbooth restore" into a new data folder.',
    );
  }
  if (binDir !== undefined) {
    throw new Error(
      `TOOLBOOTH_POSTGRES_BIN is ${binDir}, which has no "postgres" of version ${OLDEST_MAJOR} or later.`,
    );
  }
  const command = installCommand();
  throw new PostgresMissingError(
    `Toolbooth keeps its data in PostgreSQL ${OLDEST_MAJOR} or later, and none is installed. ` +
      `Set DATABASE_URL to use one elsewhere, or install it${command ? `:\n\n  ${command}\n` : '.'}`,
  );
}
