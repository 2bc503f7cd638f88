import type { Static } from '@sinclair/typebox';
import { publishedRef } from '../published.js';
import { closed, named } from '../shapes.js';

export const AgentConfig = named('AgentConfig', closed({ ref: publishedRef('The agent to run.') }));
export type AgentConfig = Static<typeof AgentConfig>;
