import { CallFailure } from '../../contract/call-error.js';
import type { AppConfig } from '../../contract/tool-configs/app.js';
import { indentedJson, isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import { sha256 } from '../../runtime/digest.js';
import { readyFor } from '../../runtime/pacing.js';
import { SessionState } from '../../sessions/state.js';
import type { Platform } from '../../tenants/platform.js';
import { parseRef } from '../published/ref.js';
import type { FrozenCall, Outcome, Step, ToolType } from '../tool-type.js';
import { checkConfig, findFunction, noSuchFunction } from './config.js';
import { DEFAULT_FUNCTION, type PublishedApp, publishedApps } from './definition.js';
import { cancelHosted, runHosted } from './inference-sh.js';
import { runJavaScript } from './javascript.js';
import { SandboxPool } from './sandbox/pool.js';
import { schemasOf } from './schemas.js';
import { maskSetup, openSetup, revealSetup } from './setup.js';

/** Shorter values of a setup are too likely to be ordinary words of an error. */
const SHORTEST_SCRUBBED = 8;

export interface AppType extends ToolType<AppConfig> {
  /** Publishing loads an app's source in these too. */
  sandboxes: SandboxPool;
}

export function createAppType(platform: Platform): AppType {
  const apps = publishedApps(platform.db);
  const sandboxes = new SandboxPool();
  return {
    sandboxes,

    async prepare(config, context) {
      const app = await apps.require(context.tenant.id, parseRef(config.ref), `${context.pointer}/ref`);
      return checkConfig(config, app, platform.vault, context);
    },

    redact: (config) => (config.setup ? { ...config, setup: maskSetup(config.setup) } : config),

    async resolve(config, tenant, pins) {
      const app = await apps.load(tenant, parseRef(config.ref, pins));
      const declared = findFunction(app, config);
      if (!declared) throw new CallFailure('dependency', noSuchFunction(app, config));
      return { ...schemasOf(declared, config), pins: { version: app.version } };
    },

    preview({ config, pins, arguments: args }) {
      const { name, version } = parseRef(config.ref, pins);
      const heading = `App ${name}@${version}, function ${config.function ?? DEFAULT_FUNCTION}`;
      return { kind: 'arguments', text: `${heading}\n${indentedJson(args)}` };
    },

    async execute(step) {
      const { config, pins } = step.call;
      return runApp(platform, sandboxes, await apps.load(step.tenant, parseRef(config.ref, pins)), step);
    },

    async abandon(step) {
      const app = await apps.load(step.tenant, parseRef(step.call.config.ref, step.call.pins));
      if (app.runtime === 'inference.sh') await cancelHosted(platform, app, step);
    },

    close: () => sandboxes.close(),
  };
}

async function runApp(
  platform: Platform,
  sandboxes: SandboxPool,
  app: PublishedApp,
  step: Step<AppConfig>,
): Promise<Outcome> {
  const { call, tenant, secrets, memory } = step;
  const { input, session } = splitSession(call);
  const namespace = `app:${app.namespace}/${app.name}${session === undefined ? '' : `:${session}`}`;
  await readyFor(
    memory,
    Object.values(call.config.setup ?? {}).reduce((sum: number, text) => sum + String(text).length, 0),
  );
  const setup = await openSetup(call.config.setup, app, platform.vault, memory);
  const run = {
    step,
    input,
    session,
    function: call.config.function ?? DEFAULT_FUNCTION,
    state: new SessionState(platform.db, tenant, call, namespace),
    readSetup: (destinations: URL[]) => revealSetup(setup, app, secrets, destinations, memory),
  };
  const outcome = await (app.runtime === 'javascript'
    ? runJavaScript(platform, sandboxes, { ...run, app })
    : runHosted(platform, { ...run, app }));

  // A result is the app's own choice, but an error may quote its setup by accident.
  if (outcome.kind === 'failure') for (const text of longStringsIn(setup.values)) secrets.remember(text);
  if (outcome.kind !== 'result' || session === undefined) return outcome;
  const fields = isJsonObject(outcome.value) ? outcome.value : { result: outcome.value as JsonValue };
  return { ...outcome, value: { ...fields, session_id: session } };
}

/** A new session is named after its first call, so that every attempt of that call finds the same one. */
function splitSession({ id, config, arguments: args }: FrozenCall<AppConfig>): {
  input: JsonObject;
  session?: string;
} {
  if (!config.session_enabled) return { input: args };
  const { session, ...input } = args;
  const named = typeof session === 'string' && session !== '' && session !== 'new';
  return { input, session: named ? session : `s_${sha256(id).slice(0, 20)}` };
}

function longStringsIn(value: JsonValue): string[] {
  if (typeof value === 'string') return value.length >= SHORTEST_SCRUBBED ? [value] : [];
  return Array.isArray(value) || isJsonObject(value) ? Object.values(value).flatMap(longStringsIn) : [];
}
