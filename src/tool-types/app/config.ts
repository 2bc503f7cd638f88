// Checks an app tool's config against the app that it names.
import type { AppFunction } from '../../contract/apps.js';
import { didYouMean } from '../../contract/nearest.js';
import { type FieldError, invalidField, invalidFields } from '../../contract/problem.js';
import type { AppConfig } from '../../contract/tool-configs/app.js';
import type { Vault } from '../../db/vault.js';
import { getOwn, type JsonObject, pointerTo } from '../../json/index.js';
import { compileSchema, withoutProperties } from '../../schema/index.js';
import type { PrepareContext } from '../tool-type.js';
import { DEFAULT_FUNCTION, type PublishedApp } from './definition.js';
import { propertiesOf } from './schemas.js';
import { openSetup, sealSetup } from './setup.js';

/** Gives the config as it is stored. It throws a `Problem`. */
export async function checkConfig(
  config: AppConfig,
  app: PublishedApp,
  vault: Vault,
  context: PrepareContext<AppConfig>,
): Promise<AppConfig> {
  const { tenant, pointer } = context;
  const declared = findFunction(app, config);
  if (!declared) throw invalidField(`${pointer}/function`, noSuchFunction(app, config));
  if (config.session_enabled && Object.hasOwn(propertiesOf(declared.input_schema), 'session')) {
    throw invalidField(
      `${pointer}/session_enabled`,
      'The function has an argument of its own that is named "session".',
    );
  }
  const setup = await sealSetup(config, vault, context);
  const errors = [
    ...beneath(`${pointer}/setup`, (await openSetup(setup, app, vault, tenant.id)).errors),
    ...beneath(`${pointer}/input`, await defaultInputErrors(declared, config, tenant.id)),
  ];
  if (errors.length > 0) throw invalidFields(errors);
  return setup ? { ...config, setup } : config;
}

/** A hosted app may have functions that were not declared here. */
export function findFunction(app: PublishedApp, config: AppConfig): AppFunction | undefined {
  return (
    getOwn(app.functions, config.function ?? DEFAULT_FUNCTION) ??
    (app.runtime === 'inference.sh' ? {} : undefined)
  );
}

export function noSuchFunction(app: PublishedApp, { function: name = DEFAULT_FUNCTION }: AppConfig): string {
  const names = Object.keys(app.functions);
  return `The app ${app.ref} has no function "${name}".${didYouMean(name, names) || ` It has: ${names.join(', ')}.`}`;
}

/** Only what is said of the values that are given: the rest of the arguments is the model's to send. */
async function defaultInputErrors(
  { input_schema }: AppFunction,
  { input }: AppConfig,
  tenantId: string,
): Promise<FieldError[]> {
  if (!input_schema || !input) return [];
  const left = [input_schema.required ?? []]
    .flat()
    .map(String)
    .filter((name) => !Object.hasOwn(input, name));
  const validator = await compileSchema(withoutProperties(input_schema as JsonObject, left));
  const given = Object.keys(input).map((name) => `${pointerTo('', name)}/`);
  const errors = await validator.validate(input as JsonObject, tenantId);
  return errors.filter(({ pointer }) => given.some((start) => `${pointer}/`.startsWith(start)));
}

function beneath(parent: string, errors: FieldError[]): FieldError[] {
  return errors.map(({ pointer, detail }) => ({ pointer: parent + pointer, detail }));
}
