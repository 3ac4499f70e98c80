import type { Server as HttpServer, IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import { Ajv } from 'ajv';
import {
  type FastifyBaseLogger,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  fastify,
  LogController,
} from 'fastify';
import { Collection } from '../../api/collection.js';
import type { Engine } from '../../api/engine.js';
import { DocqacError } from '../../core/errors.js';
import type { Server } from '../../core/server.js';
import type { SuggestOptions } from '../../search/suggest-options.js';
import { createLog } from '../log.js';
import { refuseRoute, refuseUnreadable, sendError } from './errors.js';
import { addGuards, checkListenAddress } from './guards.js';
import { refuseUnknownParameters } from './unknown-parameters.js';

/** A Fastify instance whose handlers take their types from the route's schemas. */
export type App = FastifyInstance<HttpServer, IncomingMessage, ServerResponse, FastifyBaseLogger, TypeBoxTypeProvider>;

/** For every route but those that take documents. */
const BODY_BYTES = 2 ** 20;
/** How long a stopping server waits for requests under way. */
const GRACE_MS = 10_000;

export function collectionOf(engine: Engine, { params, caller }: FastifyRequest): Collection {
  return new Collection(engine, (params as { collection: string }).collection, caller);
}

/** A keystroke's deadline, and whether its client has gone. A real AbortSignal for each is costly to collect. */
export function deadlineFor({ settings }: Engine, { raw: { socket } }: FastifyRequest): SuggestOptions {
  return { deadlineMs: settings.deadlineMs, signal: new Departure(socket) };
}

class Departure {
  constructor(private readonly socket: Socket) {}

  get aborted(): boolean {
    return this.socket.destroyed;
  }
}

/** Aborts when the client goes away. */
export function signalOf(reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  reply.raw.once('close', () => reply.raw.writableEnded || controller.abort());
  return controller.signal;
}

/** The longest query fills 18 KB of a URL in Chinese, which is past Node's own limit for a request's head. */
const HEADER_BYTES = 48 * 1024;

/** A server with the guards and the error shape in place, and no routes yet. */
export function createApp(engine: Engine): FastifyInstance {
  checkListenAddress(engine.settings);
  const log: FastifyBaseLogger = createLog(engine.settings);
  const app = fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: () => log,
    bodyLimit: BODY_BYTES,
    http: { maxHeaderSize: HEADER_BYTES },
    frameworkErrors: sendError,
    clientErrorHandler: refuseUnreadable,
    routerOptions: { maxParamLength: 1024 },
  });
  app.setErrorHandler(sendError);
  app.setNotFoundHandler(refuseRoute);
  // A URL holds only text, which must be read as numbers, switches and lists. JSON says what it means.
  const [forUrls, forBodies] = (['array', false] as const).map(
    (coerceTypes) => new Ajv({ coerceTypes, useDefaults: true, allowUnionTypes: true }),
  );
  app.setValidatorCompiler(({ schema, httpPart }) => (httpPart === 'body' ? forBodies : forUrls).compile(schema));
  addGuards(app, engine);
  refuseUnknownParameters(app);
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
