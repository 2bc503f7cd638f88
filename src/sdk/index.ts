export type { SampleRequest, SessionState, ToolContext } from './tool-context.js';
export { ToolError } from './tool-error.js';
export { defineToolset, type LocalToolset } from './toolset.js';
