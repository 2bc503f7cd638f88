// The four routes of a resource that a tenant stores under a name.
import type { Static, TSchema } from '@sinclair/typebox';
import type { Caller } from '../../access/caller.js';
import { NameParams, type Page, PageQuery, pageOf } from '../../contract/shapes.js';
import { checkSameName, type Stored } from '../../tenants/change-config.js';
import type { Name, Write } from '../../tenants/named-table.js';
import type { Platform } from '../../tenants/platform.js';
import { header, IfMatchHeader } from './headers.js';
import { ADMIN, type Context, type Route, type RouteSpec, stored } from './route.js';

type Verb = 'put' | 'list' | 'get' | 'delete';
type Owner = Omit<Name, 'name'>;

interface NamedResource<Input extends TSchema, Answer extends TSchema> {
  path: `/${string}`;
  /** As in the ids of its operations, such as `Skill` in `putSkill`. */
  title: string;
  input: Input;
  answer: Answer;
  /** A `name` in the body need not be the one in the URL. */
  ignoresName?: boolean;
  /** What each route says or does differently. By default, all four are for admins. */
  routes: Record<Verb, Partial<RouteSpec> & { summary: string }>;
  table: {
    list(context: Context, tenantId: string, query: PageQuery, owner?: Owner): Promise<Page<unknown>>;
    read(platform: Platform, tenantId: string, at: Name): Promise<Static<Answer>>;
    delete(platform: Platform, caller: Caller, at: Name): Promise<void>;
  };
  /** Whose rows a request means, in a table that has some for each user. */
  owner?(context: Context<unknown, { user_id?: string }>, verb: Verb): Owner;
  put(context: Context, write: Write<Static<Input>>): Promise<Stored<Static<Answer>>>;
  /** For a resource that takes more than its row with it. */
  delete?(platform: Platform, caller: Caller, at: Name): Promise<void>;
  /** What follows once the deletion has committed. */
  deleted?(context: Context): Promise<void>;
}

export function namedRoutes<Input extends TSchema, Answer extends TSchema>(
  resource: NamedResource<Input, Answer>,
): Route[] {
  const { path, title, input, answer, routes, table, owner } = resource;
  type Request = Context<{ name: string }, PageQuery & { user_id?: string }, { name?: string }>;
  const at = (context: Request, verb: Verb): Name => ({
    name: context.params.name,
    ...owner?.(context, verb),
  });
  const one = { roles: ADMIN, params: NameParams };
  const remove = resource.delete ?? table.delete.bind(table);
  return [
    {
      path: `PUT ${path}/:name`,
      operationId: `put${title}`,
      ...one,
      headers: IfMatchHeader,
      body: input,
      yaml: true,
      answer,
      statuses: [200, 201],
      ...routes.put,
      async handle(context: Request) {
        const { params, body, request, reply } = context;
        if (!resource.ignoresName) checkSameName(body.name, params.name);
        const write = { at: at(context, 'put'), input: body, ifMatch: header(request, 'if-match') };
        return stored(reply, await resource.put(context, write));
      },
    },
    {
      path: `GET ${path}`,
      operationId: `list${title}s`,
      roles: ADMIN,
      query: PageQuery,
      answer: pageOf(answer),
      ...routes.list,
      handle: (context: Request) =>
        table.list(context, context.caller.tenant.id, context.query, owner?.(context, 'list')),
    },
    {
      path: `GET ${path}/:name`,
      operationId: `get${title}`,
      ...one,
      answer,
      ...routes.get,
      handle: (context: Request) =>
        table.read(context.platform, context.caller.tenant.id, at(context, 'get')),
    },
    {
      path: `DELETE ${path}/:name`,
      operationId: `delete${title}`,
      ...one,
      ...routes.delete,
      async handle(context: Request) {
        await remove(context.platform, context.caller, at(context, 'delete'));
        await resource.deleted?.(context);
      },
    },
  ];
}
