import { Type } from '@sinclair/typebox';
import type { FastifyRequest } from 'fastify';

export const IfMatchHeader = Type.Object({
  'if-match': Type.Optional(
    Type.String({ description: 'Refuses the write unless this is the stored version.' }),
  ),
});

export const AdmissionHeaders = Type.Object({
  'idempotency-key': Type.Optional(
    Type.String({
      minLength: 1,
      maxLength: 1024,
      description: 'The same request again gets the same answer.',
    }),
  ),
  traceparent: Type.Optional(Type.String({ description: 'W3C trace context, passed on to the target.' })),
});

export const ClaimHeader = Type.Object({ 'claim-token': Type.Optional(Type.String()) });

export function header(request: FastifyRequest, name: string): string | undefined {
  const value = request.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

/** A malformed trace context is dropped, as its standard asks. */
export function admissionHeaders(request: FastifyRequest): { idempotencyKey?: string; traceparent?: string } {
  return {
    idempotencyKey: header(request, 'idempotency-key'),
    traceparent: TRACEPARENT.exec(header(request, 'traceparent') ?? '')?.[0],
  };
}
