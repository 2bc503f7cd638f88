// Sorts the calls of one admitting statement into lanes, so that Postgres counts a window once and not for each call.
import type { Columns } from '../../db/input-rows.js';
import type { NewCall, Ticket } from './admit.js';

/** The calls of one tool that were judged under one configuration. */
interface Lane {
  lane: number;
  tenant_id: string;
  tool: string;
  config_version: number;
  /** Absent if none of its calls may skip the backlog. */
  tenant_window?: number;
  tool_window?: number;
  /** How many of its calls may. */
  length: number;
}

export const LANE: Columns = {
  lane: 'int',
  tenant_id: 'text',
  tool: 'text',
  config_version: 'int',
  tenant_window: 'int',
  tool_window: 'int',
};

interface Place {
  lane: number;
  /** Set if the call stands or falls with a ticket that the statement must write. */
  ticket: string | null;
  /** Its number among the statement's calls that may enter the window. One that is refused leaves a gap. */
  in_tenant: number | null;
  in_tool: number | null;
}

export const PLACE_IN_LINE: Columns = { lane: 'int', ticket: 'text', in_tenant: 'int', in_tool: 'int' };

export interface LineUp {
  calls: NewCall[];
  /** One for each call. */
  places: Place[];
  lanes: Lane[];
  /** The tickets that have something of their own to write: an idempotency key, or a batch. */
  tracked: Ticket[];
}

export function lineUp(tickets: Ticket[]): LineUp {
  const calls: NewCall[] = [];
  const places: Place[] = [];
  const tracked: Ticket[] = [];
  const lanes = new Map<string, Lane>();
  const ofTenant = new Map<string, number>();

  function laneOf({ tenant_id, tool, config_version }: NewCall): Lane {
    const key = `${tenant_id} ${config_version} ${tool}`;
    const lane = lanes.get(key) ?? { lane: lanes.size, tenant_id, tool, config_version, length: 0 };
    lanes.set(key, lane);
    return lane;
  }

  for (const ticket of tickets) {
    const isTracked = ticket.idempotency !== undefined || ticket.batch !== undefined;
    if (isTracked) tracked.push(ticket);
    for (const call of ticket.calls) {
      const lane = laneOf(call);
      const place: Place = {
        lane: lane.lane,
        ticket: isTracked ? ticket.id : null,
        in_tenant: null,
        in_tool: null,
      };
      if (call.window) {
        lane.tenant_window = call.window.tenant;
        lane.tool_window = call.window.tool;
        place.in_tool = ++lane.length;
        place.in_tenant = (ofTenant.get(call.tenant_id) ?? 0) + 1;
        ofTenant.set(call.tenant_id, place.in_tenant);
      }
      calls.push(call);
      places.push(place);
    }
  }
  return { calls, places, lanes: [...lanes.values()], tracked };
}
