import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Problem } from '../../contract/problem.js';
import { isDense, parseDense } from '../../json/dense.js';
import { decodeText, JsonSyntaxError, type JsonValue, parseJson } from '../../json/index.js';
import { YamlReader } from './yaml-body.js';

const YAML = /^(application|text)\/(x-)?yaml\b/i;

/** Reads every body as lossless JSON, whatever its type says, so that a bare `curl -d` works. */
export function readBodies(app: FastifyInstance): void {
  const yaml = new YamlReader();

  async function parse(request: FastifyRequest, bytes: Buffer): Promise<JsonValue | undefined> {
    const { bodyLimit, config } = request.routeOptions;
    const isYaml = YAML.test(request.headers['content-type'] ?? '');
    if (isYaml && !config.route?.yaml) {
      throw new Problem(
        'unsupported_media_type',
        'This route takes JSON. YAML is for definitions and policies.',
      );
    }
    try {
      const text = decodeText(bytes);
      if (text.trim() === '') return undefined;
      const json = isYaml ? await yaml.toJsonText(text, 2 * bodyLimit) : text;
      return isDense(json) ? await parseDense(json, { unparsed: config.route?.unparsed }) : parseJson(json);
    } catch (error) {
      if (!(error instanceof JsonSyntaxError)) throw error;
      throw new Problem(
        'unreadable_request',
        `The body is not valid ${isYaml ? 'YAML' : 'JSON'}: ${error.message}.`,
      );
    }
  }

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (request: FastifyRequest, bytes: Buffer) =>
    parse(request, bytes),
  );
}
