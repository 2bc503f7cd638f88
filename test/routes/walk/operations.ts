import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

/** One method of one path, as the served OpenAPI document describes it. */
export interface Operation {
  name: string;
  method: string;
  path: string;
  roles: string[];
  parameters: { name: string; in: string; required?: boolean; schema }[];
  bodySchema?;
  bodyExample?;
  responses;
}

export interface Answer {
  status: number;
  type: string;
  text: string;
}

const METHODS = ['get', 'put', 'post', 'patch', 'delete'];

export class ApiDocument {
  readonly operations: Operation[] = [];
  private readonly ajv = addFormats.default(new Ajv2020({ strict: false }));

  constructor(private readonly document) {
    this.ajv.addSchema(forChecking({ components: document.components }), 'api');
    for (const [path, item] of Object.entries(document.paths)) {
      for (const method of METHODS.filter((name) => item[name])) {
        const { parameters = [], requestBody, responses, 'x-roles': roles = [] } = item[method];
        const json = requestBody?.content['application/json'];
        const bodySchema = json && this.resolve(json.schema);
        const bodyExample =
          json?.example ?? Object.values(json?.examples ?? {})[0]?.value ?? bodySchema?.examples?.[0];
        const name = `${method.toUpperCase()} ${path}`;
        this.operations.push({ name, method, path, roles, parameters, bodySchema, bodyExample, responses });
      }
    }
  }

  find(name: string): Operation | undefined {
    return this.operations.find((operation) => operation.name === name);
  }

  resolve(node) {
    if (typeof node?.$ref !== 'string') return node;
    const steps = node.$ref.split('/').slice(1);
    return this.resolve(steps.reduce((parent, step) => parent[step], this.document));
  }

  /** Says how an answer departs from the document, if it does. */
  mismatch({ responses }: Operation, { status, type, text }: Answer): string | undefined {
    const response = this.resolve(
      responses[status] ?? responses[`${String(status)[0]}XX`] ?? responses.default,
    );
    if (!response) return `The status ${status} is not documented.`;
    if (!response.content) return text === '' || status === 302 ? undefined : 'The body is not documented.';
    const media = response.content[type];
    if (!media) return `The type ${JSON.stringify(type)} is not documented for ${status}.`;
    if (!/[/+]json$/.test(type) || !media.schema) return undefined;
    media.validate ??= this.ajv.compile(forChecking(media.schema));
    return media.validate(JSON.parse(text)) ? undefined : JSON.stringify(media.validate.errors.slice(-3));
  }
}

/** A copy that refers to the shared schemas, and in which a field that is not documented is an error. */
function forChecking(schema) {
  return JSON.parse(JSON.stringify(schema), (key, node) => {
    if (key === '$ref' && typeof node === 'string') return `api${node}`;
    if (key === 'examples' || key === 'discriminator') return undefined;
    return node?.type === 'object' && node.properties ? { additionalProperties: false, ...node } : node;
  });
}
