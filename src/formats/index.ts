// Model providers' shapes for tools, calls and results. Nothing here keeps state.
export { aliasFor, looksLikeAlias } from './alias.js';
export { type CallDescription, describeCall } from './describe-call.js';
export { type ExportedTools, type ExportOptions, exportTools, writeTools } from './export-tools.js';
export { describeWithPictures, type Picture } from './pictures.js';
export type { CallAddress, CallRequest, ExportableTool } from './provider.js';
export { resultText, sliceText } from './result-text.js';
export { readCalls, writeResult } from './turn.js';
