import { invalidFields } from '../../contract/problem.js';
import type { CallConfig } from '../../contract/tool-configs/call.js';
import { isWrittenAhead } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';
import { previewRequest, resolveSchemas, sendRequest, unfitArguments } from '../http/http-tool.js';
import { resultOfLong } from '../http/long-reply.js';
import { MASK } from '../http/secret-references.js';
import type { FrozenCall, ToolType } from '../tool-type.js';
import { checkCallConfig } from './check-config.js';
import { buildDenseRequest, buildRequest, sendsArgumentsAsTheyAre } from './request.js';

/** One HTTP request, built from the arguments and sent with the tenant's credentials. */
export function createCallType(platform: Platform): ToolType<CallConfig> {
  return {
    async prepare(config, { pointer }): Promise<CallConfig> {
      const errors = checkCallConfig(config, pointer);
      if (errors.length > 0) throw invalidFields(errors);
      return config;
    },

    defaults: ({ method }) => ({ idempotent: method === 'GET' || method === 'HEAD' }),

    resolve: resolveSchemas,

    checkArguments: (call) =>
      sendsArgumentsAsTheyAre(call.config)
        ? []
        : unfitArguments(() => buildRequest({ id: '', ...call }, () => MASK)),

    preview: async (call) => previewRequest(await builderFor(call)(call, () => MASK), call.id, call.config),

    execute: (step) =>
      sendRequest(
        platform,
        step,
        (secret) => builderFor(step.call)(step.call, secret),
        (response) => resultOfLong(response, step.secrets.revealed),
      ),
  };
}

function builderFor(call: FrozenCall): typeof buildRequest | typeof buildDenseRequest {
  return isWrittenAhead(call.arguments) ? buildDenseRequest : buildRequest;
}
