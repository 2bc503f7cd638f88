import { CallFailure } from '../../contract/call-error.js';
import { didYouMean } from '../../contract/nearest.js';
import { invalidField } from '../../contract/problem.js';
import type { InternalConfig } from '../../contract/tool-configs/internal.js';
import { stringifyJson } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';
import type { ToolType } from '../tool-type.js';
import type { Builtin } from './builtin.js';
import { BUILTINS } from './builtins.js';

export { type Builtin, type BuiltinStep, defineBuiltin, definitionOf } from './builtin.js';
export { ALWAYS_AVAILABLE, BUILTINS } from './builtins.js';

export function createInternalType(platform: Platform): ToolType<InternalConfig> {
  return {
    async prepare(config, { pointer }) {
      if (findBuiltin(config)) return config;
      const siblings = BUILTINS.filter(({ category }) => category === config.category);
      const field = siblings.length === 0 ? 'category' : 'operation';
      const known = new Set(
        siblings.length === 0 ? BUILTINS.map(({ category }) => category) : siblings.map(({ name }) => name),
      );
      throw invalidField(
        `${pointer}/${field}`,
        `There is no built-in ${field} ${JSON.stringify(config[field])}.${didYouMean(config[field], known)} ` +
          `The choices are ${[...known].join(', ')}.`,
      );
    },

    defaults(config) {
      const builtin = findBuiltin(config);
      if (!builtin) return {};
      const { risk, category, idempotent = false, timeout } = builtin;
      return { risk, category, idempotent, ...(timeout !== undefined && { timeout }) };
    },

    async resolve(config) {
      const { inputSchema, repeatable, alwaysAsks } = builtinFor(config);
      return { inputSchema, repeatable, alwaysAsks };
    },

    preview: ({ config, arguments: args }) =>
      builtinFor(config).preview?.(args) ?? { kind: 'arguments', text: stringifyJson(args, 2) },

    checkArguments: ({ config, arguments: args }) => builtinFor(config).checkArguments?.(args) ?? [],

    checkAnswer({ config, arguments: args }, result) {
      const { checkAnswer } = builtinFor(config);
      return checkAnswer ? checkAnswer(args, result) : result;
    },

    async execute(step) {
      const { config, sessionId, tool, arguments: args } = step.call;
      const builtin = builtinFor(config);
      if (builtin.needsSession && sessionId === null) {
        throw new CallFailure('validation', `${tool} needs a session, and this call has none.`, {
          recoverable: false,
          hint: 'The application must make a session (POST /v1/sessions) and send its session_id with the call.',
        });
      }
      return builtin.run({ ...step, args }, platform);
    },
  };
}

function findBuiltin({ category, operation }: InternalConfig): Builtin | undefined {
  const names = [operation, `${category}_${operation}`];
  return BUILTINS.find((builtin) => builtin.category === category && names.includes(builtin.name));
}

function builtinFor(config: InternalConfig): Builtin {
  const builtin = findBuiltin(config);
  if (builtin) return builtin;
  const message = `This version of Toolbooth has no built-in ${config.category}/${config.operation}.`;
  throw new CallFailure('not_found', message, { recoverable: false });
}
