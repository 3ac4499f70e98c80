import type { FastifyInstance, FastifyRequest } from 'fastify';
import { DocqacError } from '../../core/errors.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The route checks its parameters itself, or is a file, whose address a page or a cache may add to. */
    takesAnyParameter?: boolean;
  }
}

function refusalOf({ query, routeOptions, is404 }: FastifyRequest): DocqacError | undefined {
  if (is404 || routeOptions.config.takesAnyParameter) return undefined;
  const { properties = {} } = (routeOptions.schema?.querystring ?? {}) as { properties?: object };
  const unknown = Object.keys(query as object).find((name) => !Object.hasOwn(properties, name));
  if (unknown === undefined) return undefined;
  const known = Object.keys(properties).join(', ') || 'none';
  const message = `This route has no parameter ${JSON.stringify(unknown.slice(0, 100))}. It takes ${known}.`;
  return new DocqacError('invalid_input', message);
}

/** A mistyped filter that was ignored would give a wrong answer that looks right. The body is not read first. */
export function refuseUnknownParameters(app: FastifyInstance): void {
  app.addHook('preParsing', (request, _reply, body, done) => done(refusalOf(request) ?? null, body));
}
