import type { Socket } from 'node:net';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { DocqacError, type Failure, failureOf } from '../../core/errors.js';

const METHODS = ['GET', 'POST', 'PUT', 'DELETE'] as const;

function asDocqacError(error: unknown, { routeOptions }: FastifyRequest): DocqacError {
  if (error instanceof DocqacError) return error;
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode === 413) {
    return new DocqacError(
      'too_large',
      `The body is larger than ${routeOptions.bodyLimit} bytes. Send less at a time.`,
    );
  }
  if (statusCode === 415) return new DocqacError('unsupported_format', 'Send the body as application/json.');
  if (statusCode < 500)
    return new DocqacError('invalid_input', `${message.replace(/\.$/, '')}. /openapi.json describes each request.`);
  return new DocqacError('internal', 'The server failed. Its log has the cause.');
}

/** Returns the public form of an error, and logs the details that the client is not given. */
export function disclose(error: unknown, request: FastifyRequest, reply: FastifyReply): Failure & { status: number } {
  const { code, status, message, publicMessage } = asDocqacError(error, request);
  const isForOperator = status >= 500 || publicMessage !== message;
  // Log the route's pattern and never its URL, which holds what the reader typed.
  if (isForOperator && !reply.raw.destroyed) request.log.error({ route: request.routeOptions.url, err: error });
  return { status, code, message: publicMessage };
}

export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const { status, ...failure } = disclose(error, request, reply);
  if (status === 503) reply.header('retry-after', 1);
  reply.code(status).send({ error: failure });
}

/** For a request that no route takes. */
export function refuseRoute({ server, method, url }: FastifyRequest, reply: FastifyReply): never {
  const allowed = METHODS.filter((each) => server.findRoute({ method: each, url: url.split('?')[0] })).join(', ');
  if (!allowed) throw new DocqacError('not_found', 'There is no such route. /openapi.json lists them.');
  reply.header('allow', allowed);
  throw new DocqacError('wrong_method', `This route does not take ${method}. Use ${allowed}.`);
}

/** For a request that Node's parser gave up on, such as one whose prefix is many times the limit. */
export function refuseUnreadable({ code }: NodeJS.ErrnoException, socket: Socket): void {
  const message =
    code === 'HPE_HEADER_OVERFLOW'
      ? 'The URL and headers are too long. Shorten the prefix or the token.'
      : 'The request is not valid HTTP, or came too slowly. Percent-encode the URL, and send it again.';
  const body = JSON.stringify({ error: failureOf(new DocqacError('invalid_input', message)) });
  const head = ['HTTP/1.1 400 Bad Request', 'Content-Type: application/json', `Content-Length: ${body.length}`];
  if (socket.writable) socket.write(`${head.join('\r\n')}\r\nConnection: close\r\n\r\n${body}`);
  socket.destroy();
}
