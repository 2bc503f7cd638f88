import type { Socket } from 'node:net';
import { type Static, Type } from '@sinclair/typebox';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CallFailure } from '../../contract/call-error.js';
import { LIMITS } from '../../contract/limits.js';
import { PROBLEMS, Problem } from '../../contract/problem.js';
import { choice, named } from '../../contract/shapes.js';
import { ResultTooLargeError } from '../../db/connections.js';
import { causeOfOutage } from '../../db/outage.js';
import { stringifyJson } from '../../json/index.js';
import { faultOf } from '../../runtime/fault.js';
import { afterDiscardingBody } from './body.js';

export const ProblemDocument = named(
  'Problem',
  Type.Object(
    {
      type: Type.String({ examples: ['urn:toolbooth:problem:invalid_request'] }),
      title: Type.String(),
      status: Type.Integer(),
      code: choice(Object.keys(PROBLEMS)),
      detail: Type.String({ description: 'The cause and, where there is one, the fix.' }),
      errors: Type.Optional(Type.Array(Type.Object({ pointer: Type.String(), detail: Type.String() }))),
      suggestions: Type.Optional(
        Type.Array(Type.String(), { description: 'Near names of an unknown tool.' }),
      ),
      approval_status: Type.Optional(Type.String({ description: 'How a closed approval ended.' })),
      call_id: Type.Optional(Type.String({ description: 'The failed call that records a refused one.' })),
    },
    { description: 'An error, as RFC 9457 describes.' },
  ),
);

function documentOf({ code, status, message, extras }: Problem): string {
  const document: Static<typeof ProblemDocument> = {
    type: `urn:toolbooth:problem:${code}`,
    title: PROBLEMS[code][1],
    status,
    code,
    detail: message,
    errors: extras.errors,
    ...extras.members,
  };
  return stringifyJson(document);
}

/** Answers what Node's HTTP parser refuses, which never becomes a request. */
export function refuseUnparsed({ code }: { code?: string }, socket: Socket): void {
  const detail =
    code === 'HPE_HEADER_OVERFLOW'
      ? `The URL and the headers together may be at most ${LIMITS.headBytes / 1024} KiB.`
      : `No complete, well-formed HTTP request arrived (${code}).`;
  const body = documentOf(new Problem('unreadable_request', detail));
  const head = `Content-Type: application/problem+json\r\nContent-Length: ${Buffer.byteLength(body)}`;
  if (socket.writable)
    socket.write(`HTTP/1.1 400 Bad Request\r\nConnection: close\r\n${head}\r\n\r\n${body}`);
  socket.destroy();
}

/** The one place where a request's error becomes an answer. */
export function sendProblem(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const problem = problemFor(error, request);
  const { status, extras } = problem;
  if (status === 429 || status === 503) reply.header('retry-after', extras.retryAfter ?? 1);
  if (status === 401 && !reply.hasHeader('www-authenticate')) reply.header('www-authenticate', 'Bearer');
  reply.code(status).type('application/problem+json');
  afterDiscardingBody(request.raw, () => reply.send(Buffer.from(documentOf(problem))));
}

function problemFor(error: unknown, request: FastifyRequest): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof ResultTooLargeError) return new Problem('too_large', error.message);
  if (error instanceof CallFailure) {
    if (error.cause instanceof Problem) return error.cause;
    const { type, message, hint } = error.error;
    return new Problem(
      type === 'not_found' ? 'not_found' : 'invalid_request',
      `${message} ${hint ?? ''}`.trim(),
    );
  }
  const { statusCode = 500, message = '' } = error as { statusCode?: number; message?: string };
  if (statusCode === 415)
    return new Problem('unsupported_media_type', 'Send Content-Type: application/json.');
  if (statusCode >= 400 && statusCode < 500) return new Problem('unreadable_request', message);
  const outage = causeOfOutage(error);
  if (outage) return new Problem('unavailable', `${outage} Try again shortly.`);
  request.log.error({ route: request.routeOptions.url, fault: faultOf(error) }, 'a request failed');
  return new Problem('internal', `The server's log has the cause, under the request id ${request.id}.`);
}
