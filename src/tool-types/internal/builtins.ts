import { AGENT_BUILTINS } from './agents/index.js';
import type { Builtin } from './builtin.js';
import { INTERACTIVE_BUILTINS } from './interactive/index.js';
import { pythonRepl } from './interpreter/python-repl.js';
import { MEMORY_BUILTINS } from './memory/index.js';
import { batch } from './meta/batch.js';
import { callStatus } from './meta/call-status.js';
import { readResult } from './meta/read-result.js';
import { toolSearch } from './meta/tool-search.js';
import { requestPermissions } from './permissions/request-permissions.js';
import { PLAN_BUILTINS } from './plan/index.js';
import { remoteExec } from './remote/remote-exec.js';
import { SKILL_BUILTINS } from './skills/index.js';
import { TODO_BUILTINS } from './todo/index.js';
import { fetchUrl } from './web/fetch.js';
import { readUrl } from './web/read-url.js';
import { webSearch } from './web/web-search.js';

/** Every built-in, in the order that `GET /v1/builtins` lists them. */
export const BUILTINS: readonly Builtin[] = [
  toolSearch,
  callStatus,
  readResult,
  batch,
  ...MEMORY_BUILTINS,
  ...PLAN_BUILTINS,
  ...TODO_BUILTINS,
  ...INTERACTIVE_BUILTINS,
  ...SKILL_BUILTINS,
  ...AGENT_BUILTINS,
  readUrl,
  fetchUrl,
  webSearch,
  pythonRepl,
  requestPermissions,
  remoteExec,
];

/** Results point a model to these, so they need no import and no selector removes them. */
export const ALWAYS_AVAILABLE: readonly Builtin[] = [callStatus, readResult];
