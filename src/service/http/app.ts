import type { AddressInfo } from 'node:net';
import {
  type FastifyBaseLogger,
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  fastify,
  LogController,
} from 'fastify';
import { DocqacError, failureOf } from '../../core/errors.js';
import type { Server } from '../../core/server.js';
import { Collection } from '../collection.js';
import type { Engine } from '../engine.js';
import { createLog } from '../log.js';
import { addGuards, checkListenAddress } from './guards.js';

/** For every route but those that take documents. */
const BODY_BYTES = 2 ** 20;
/** How long a stopping server waits for requests under way. */
const GRACE_MS = 10_000;

export function collectionOf(engine: Engine, { params, caller }: FastifyRequest): Collection {
  return new Collection(engine, (params as { collection: string }).collection, caller);
}

/** Aborts when the client goes away. */
export function signalOf(reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  reply.raw.once('close', () => reply.raw.writableEnded || controller.abort());
  return controller.signal;
}

function asDocqacError(error: FastifyError, { routeOptions }: FastifyRequest): DocqacError {
  if (error instanceof DocqacError) return error;
  const { statusCode = 500, message } = error;
  if (statusCode === 413) {
    return new DocqacError(
      'too_large',
      `The body is larger than ${routeOptions.bodyLimit} bytes. Send less at a time.`,
    );
  }
  if (statusCode === 415) return new DocqacError('unsupported_format', 'Send the body as application/json.');
  if (statusCode < 500) return new DocqacError('invalid_input', `${message}. /openapi.json describes each request.`);
  return new DocqacError('internal', 'The server failed. Its log has the cause.');
}

function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const known = asDocqacError(error, request);
  // The route's pattern, never its URL, which holds what the reader typed.
  if (known.status >= 500 && !reply.raw.destroyed) request.log.error({ route: request.routeOptions.url, err: error });
  if (known.status === 503) reply.header('retry-after', 1);
  reply.code(known.status).send({ error: failureOf(known) });
}

/** A server with the guards and the error shape in place, and no routes yet. */
export function createApp(engine: Engine): FastifyInstance {
  checkListenAddress(engine.settings);
  const log: FastifyBaseLogger = createLog(engine.settings);
  const app = fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: () => log,
    bodyLimit: BODY_BYTES,
    frameworkErrors: sendError,
    routerOptions: { maxParamLength: 1024 },
  });
  app.setErrorHandler(sendError);
  app.setNotFoundHandler(({ method }) => {
    throw new DocqacError('not_found', `There is no such ${method} route. /openapi.json lists them.`);
  });
  addGuards(app, engine);
  return app;
}

export async function listen(app: FastifyInstance, { settings: { host, port } }: Engine): Promise<Server> {
  await app.ready();
  try {
    await app.listen({ host, port });
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'it is in use' : (error as Error).message;
    throw new DocqacError(
      'invalid_setting',
      `Cannot listen on ${host}:${port}: ${cause}. Choose another --port or --host.`,
    );
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`,
    async close() {
      const cutOff = setTimeout(() => app.server.closeAllConnections(), GRACE_MS);
      await app.close();
      clearTimeout(cutOff);
    },
  };
}
