import { Toolbooth, type ToolboothOptions } from '../../src/sdk/index.js';
import type { Client } from '../support/client.js';

/** The SDK with a test client's server and key. */
export function sdk({ url, key }: Client, options: ToolboothOptions = {}): Toolbooth {
  return new Toolbooth({ url, key, ...options });
}
