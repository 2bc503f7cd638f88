import type { AppConfig } from '../../contract/tool-configs/app.js';
import type { JsonObject } from '../../json/index.js';
import type { SessionState } from '../../sessions/state.js';
import type { Step } from '../tool-type.js';

/** One step of an app's call, as either runtime takes it. */
export interface AppRun<App> {
  app: App;
  step: Step<AppConfig>;
  function: string;
  input: JsonObject;
  /** The app's own session, if the tool has `session_enabled`. */
  session: string | undefined;
  /** This app's values, in that session, of the call's session or subject. */
  state: SessionState;
  /** The tool's setup, with its secrets, which must be allowed at each of `destinations`. */
  readSetup(destinations: URL[]): Promise<JsonObject>;
}
