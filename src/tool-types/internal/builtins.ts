import type { Builtin } from './builtin.js';
import { batch } from './meta/batch.js';
import { callStatus } from './meta/call-status.js';
import { readResult } from './meta/read-result.js';
import { toolSearch } from './meta/tool-search.js';
import { remoteExec } from './remote/remote-exec.js';

/** Every built-in, in the order that `GET /v1/builtins` lists them. */
export const BUILTINS: readonly Builtin[] = [toolSearch, callStatus, readResult, batch, remoteExec];

/** Results point a model to these, so they need no import and no selector removes them. */
export const ALWAYS_AVAILABLE: readonly Builtin[] = [callStatus, readResult];
