// The OpenAPI document, made from the routes' own contracts.
import { readFileSync } from 'node:fs';
import type { FastifyDynamicSwaggerOptions } from '@fastify/swagger';
import type { TSchema } from '@sinclair/typebox';
import type { FastifySchema } from 'fastify';
import { discriminatorOf, wordsOf } from '../../contract/check/variants.js';
import { KEEPS_NULL, SCHEMA_NAME } from '../../contract/shapes.js';
import { ProblemDocument } from './problems.js';
import type { Route } from './route.js';

export interface RouteGroup {
  tag: string;
  description: string;
  routes: Route[];
}

const SUCCESS: Record<number, string> = {
  200: 'OK',
  201: 'Created',
  202: 'Accepted',
  204: 'Done',
  304: 'Unchanged',
};

/** Named schemas, gathered while the routes are described. */
class Components {
  readonly schemas: Record<string, unknown> = {};

  /** A plain copy of a schema, in which each named part is a reference. */
  refer(schema: unknown): unknown {
    if (Array.isArray(schema)) return schema.map((item) => this.refer(item));
    if (typeof schema !== 'object' || schema === null) return schema;
    const { [SCHEMA_NAME]: name, [KEEPS_NULL]: _keepsNull, ...keywords } = schema as TSchema;
    if (name in this.schemas) return { $ref: referenceTo(name) };
    const copy = Object.fromEntries(Object.entries(keywords).map(([key, value]) => [key, this.refer(value)]));
    const described = withRecords(withDiscriminator(schema as TSchema, copy));
    if (name === undefined) return described;
    this.schemas[name] = described;
    return { $ref: referenceTo(name) };
  }
}

function referenceTo(name: string): string {
  return `#/components/schemas/${name}`;
}

function withDiscriminator(schema: TSchema, copy: Record<string, unknown>): Record<string, unknown> {
  const variants: TSchema[] | undefined = schema.anyOf;
  const field = variants?.every((variant) => variant[SCHEMA_NAME]) ? discriminatorOf(schema) : undefined;
  if (!variants || field === undefined) return copy;
  const { anyOf, ...rest } = copy;
  const mapping = variants.flatMap((variant) =>
    (wordsOf(variant.properties[field]) ?? []).map((word) => [word, referenceTo(variant[SCHEMA_NAME])]),
  );
  return {
    ...rest,
    oneOf: anyOf,
    discriminator: { propertyName: field, mapping: Object.fromEntries(mapping) },
  };
}

/** Generators know a map by `additionalProperties`. */
function withRecords(copy: Record<string, unknown>): Record<string, unknown> {
  const { patternProperties, ...rest } = copy;
  const values = (patternProperties as Record<string, unknown> | undefined)?.['^(.*)$'];
  return values ? { ...rest, additionalProperties: values } : copy;
}

/** A route's part of the document. Its bodies are set aside, since the plugin would rewrite their references. */
export function describeRoute(route: Route, tag: string): FastifySchema {
  const isPublic = route.roles.includes('public');
  const endUsers = route.endUsers ? ' It also takes a token that was made with `approves`.' : '';
  const dryRuns = route.openDryRun ? " For a dry run, a reviewer's or an auditor's key is enough." : '';
  return {
    operationId: route.operationId,
    summary: route.summary,
    description:
      [route.description, isPublic ? '' : `Roles: ${route.roles.join(', ')}.${dryRuns}${endUsers}`]
        .filter(Boolean)
        .join('\n\n') || route.summary,
    tags: [tag],
    security: isPublic ? [] : [{ bearer: [] }],
    ...(route.params && { params: route.params }),
    ...(route.query && { querystring: route.query }),
    ...(route.headers && { headers: route.headers }),
    ...{ 'x-roles': route.roles },
  };
}

function bodiesOf(route: Route, components: Components): object {
  const content = (schemas: Record<string, TSchema | undefined>): object =>
    Object.fromEntries(
      Object.entries(schemas).flatMap(([type, schema]) =>
        schema ? [[type, { schema: components.refer(schema) }]] : [],
      ),
    );
  const answers =
    (route.answer || route.otherAnswers) &&
    content({ 'application/json': route.answer, ...route.otherAnswers });
  const problem = { content: content({ 'application/problem+json': ProblemDocument }) };
  const successes = (route.statuses ?? [answers ? 200 : 204]).map((status) => [
    status,
    { description: SUCCESS[status] ?? 'See the description', content: status === 304 ? undefined : answers },
  ]);
  return {
    requestBody: route.body && {
      required: route.body.type !== 'object' || route.body.required?.length > 0,
      content: content({
        'application/json': route.body,
        'application/yaml': route.yaml ? route.body : undefined,
      }),
    },
    responses: {
      ...Object.fromEntries(successes),
      '4XX': { description: 'The request is refused', ...problem },
      '5XX': { description: 'Toolbooth is unavailable, or failed', ...problem },
    },
  };
}

interface Operation {
  operationId: string;
  parameters?: { schema: TSchema }[];
}

export function swaggerOptions(groups: RouteGroup[]): FastifyDynamicSwaggerOptions {
  const { version, description } = JSON.parse(
    readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'),
  );
  const routes = new Map(groups.flatMap((group) => group.routes).map((route) => [route.operationId, route]));
  return {
    hideUntagged: true,
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Toolbooth',
        version,
        description,
        license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
      },
      servers: [{ url: '/' }],
      components: {
        securitySchemes: {
          bearer: { type: 'http', scheme: 'bearer', description: "A key, a token, or the operator's token." },
        },
      },
      tags: groups.map(({ tag, description }) => ({ name: tag, description })),
    },
    transformObject(documents) {
      const document = 'openapiObject' in documents ? documents.openapiObject : {};
      const components = new Components();
      for (const operation of Object.values(document.paths ?? {}).flatMap(
        (path) => Object.values(path ?? {}) as Operation[],
      )) {
        for (const parameter of operation.parameters ?? []) {
          // Lists are written with commas, though a repeated parameter is read too.
          const style = parameter.schema.type === 'array' && { style: 'form', explode: false };
          Object.assign(parameter, style, { schema: components.refer(parameter.schema) });
        }
        Object.assign(operation, bodiesOf(routes.get(operation.operationId) as Route, components));
      }
      const schemas = Object.fromEntries(
        Object.entries(components.schemas).sort(([a], [b]) => (a < b ? -1 : 1)),
      );
      return { ...document, components: { ...document.components, schemas } } as typeof document;
    },
  };
}
