import type { Format } from '../contract/catalog.js';
import { isJsonObject, type JsonObject } from '../json/index.js';
import type { CallAddress, CallRequest } from './provider.js';
import { PROVIDERS } from './providers/index.js';
import type { ToldCall } from './wording.js';

/** The tool calls in a provider's own array. Text, reasoning and the provider's own tools are skipped. */
export function readCalls(format: Format, items: readonly unknown[]): CallRequest[] {
  return items.filter(isJsonObject).flatMap((item) => PROVIDERS[format].readCall(item) ?? []);
}

export function writeResult(format: Format, request: CallAddress, call: ToldCall): JsonObject {
  return PROVIDERS[format].writeResult(request, call);
}
