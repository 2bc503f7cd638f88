// Prism's verdict on a request. It reads the original description, never the tool that was made from it.
import { getHttpOperationsFromSpec } from '@stoplight/prism-http';
import router from '@stoplight/prism-http/dist/router/index.js';
import { validateInput } from '@stoplight/prism-http/dist/validator/index.js';
import { validateAgainstSchema } from '@stoplight/prism-http/dist/validator/validators/utils.js';
import qs from 'qs';

const ERROR = 0;
const QS_OPTIONS = { depth: 32, parameterLimit: 100_000 };

export async function judgeFor(document, path, method) {
  const [resource] = await getHttpOperationsFromSpec(onlyOperation(document, path, method));
  return {
    objections: (request) => objections(resource, request),
    objectionsOnceDecoded: (request) => objectionsOnceDecoded(resource, request),
  };
}

function objections(resource, request) {
  const input = toPrismRequest(request);
  const routed = router.default({ resources: [resource], input });
  if (routed.left) return [routed.left.detail ?? routed.left.message];
  try {
    const { left = [] } = validateInput({ resource, element: input });
    return left.filter(({ severity }) => severity === ERROR).map(({ message }) => message);
  } catch (error) {
    return [`Prism itself throws (${error.message})`];
  }
}

/**
 * Prism's own decoder keeps only the last of a repeated field, invents the nested objects that a form leaves
 * out, and reads no list of objects. Here `qs` and Node's multipart parser decode, and Prism judges the values.
 */
async function objectionsOnceDecoded(resource, request) {
  const { query = [], body, ...rest } = resource.request;
  const bare = { ...request, headers: { ...request.headers, 'content-length': '0' }, body: Buffer.alloc(0) };
  const found = objections({ ...resource, request: rest }, bare);
  const check = (fields, schema, place) => {
    const values = typed(qs.parse(fields, QS_OPTIONS), schema);
    const { value = [] } = validateAgainstSchema(values, schema, true, 'input', place, resource.__bundled__);
    found.push(...value.map(({ message }) => message));
  };
  const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
  const required = query.filter((parameter) => parameter.required).map(({ name }) => name);
  check(request.url.split('?')[1] ?? '', { properties, required, additionalProperties: false }, 'query');
  if (request.body.length === 0 && !body?.required) return found;

  const type = request.headers['content-type'] ?? '';
  const content = body?.contents.find(({ mediaType }) => /form/.test(type) && type.startsWith(mediaType));
  if (!content) return [...found, 'The body is not a form that the operation takes.'];
  const form = await new Response(request.body, { headers: { 'content-type': type } }).formData();
  check(new URLSearchParams([...form]).toString(), content.schema, 'body');
  return found;
}

/** A form cannot tell one item from a list of one, nor JSON from text. */
function typed(fields, { properties = {} }) {
  const read = (value, { type, items = {} } = {}) => {
    if (type === 'array') return [value].flat().map((item) => read(item, items));
    return type !== 'string' && typeof value === 'string' && value.startsWith('{')
      ? JSON.parse(value)
      : value;
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, read(value, properties[name])]),
  );
}

function toPrismRequest({ method, url, headers, body }) {
  const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
  const query = {};
  for (const name of searchParams.keys()) {
    const values = searchParams.getAll(name);
    query[name] = values.length === 1 ? values[0] : values;
  }
  const text = body.length > 0 ? body.toString() : undefined;
  const parsed = text && /json/.test(headers['content-type']) ? JSON.parse(text) : text;
  return { method: method.toLowerCase(), url: { path: pathname, query }, headers, body: parsed };
}

/** Prism copies all that a description holds into each operation, which for a large one takes many minutes. */
function onlyOperation(document, path, method) {
  const { parameters = [], [method]: operation } = document.paths[path];
  const { responses, callbacks, security, ...request } = operation;
  const { openapi, swagger, info, consumes } = document;
  const pathItem = { parameters, [method]: { ...request, responses: {} } };
  const slice = { openapi, swagger, info, consumes, paths: { [path.split(/[?#]/)[0]]: pathItem } };
  const copy = (value) => {
    if (typeof value !== 'object' || value === null) return;
    for (const member of Object.values(value)) copy(member);
    if (typeof value.$ref !== 'string') return;
    if (!value.$ref.startsWith('#/')) throw new Error(`Prism would fetch ${value.$ref}.`);
    const steps = value.$ref.slice(2).split('/').map(unescapeStep);
    const name = steps.pop();
    const from = steps.reduce((node, step) => node[step], document);
    const to = steps.reduce((node, step) => Object.assign(node, { [step]: node[step] ?? {} })[step], slice);
    if (to[name]) return;
    to[name] = from[name];
    copy(from[name]);
  };
  copy(pathItem);
  return JSON.parse(JSON.stringify(slice, withoutUntypedNullable));
}

/** Prism cannot compile a schema that has `nullable` but no `type`, and then accepts any request. */
function withoutUntypedNullable(key, value) {
  return key === 'nullable' && typeof value === 'boolean' && this.type === undefined ? undefined : value;
}

function unescapeStep(step) {
  return decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');
}
