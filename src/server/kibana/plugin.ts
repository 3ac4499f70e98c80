import { schema } from '@kbn/config-schema';
import { DocqacError } from '../../core/errors.js';
import type { KibanaRoutePath, RowCall } from '../../core/kibana-wire.js';
import { LIMITS } from '../../core/limits.js';
import { type KibanaUser, type PluginConfig, RowClient } from './row-client.js';

interface RouteContext {
  core: Promise<{
    elasticsearch: { client: { asCurrentUser: KibanaUser['elasticsearch'] } };
    security: { authc: { getCurrentUser(): KibanaUser['profile'] } };
  }>;
}

interface RouteRequest {
  body: RowCall;
  events: { aborted$: { subscribe(listener: () => void): unknown } };
}

interface Responses {
  ok(options: { body: object }): unknown;
  customError(options: { statusCode: number; body: { message: string; attributes: object } }): unknown;
}

type Handler = (context: RouteContext, request: RouteRequest, response: Responses) => Promise<unknown>;

interface Plugin {
  setup(core: { http: { createRouter(): { post(route: object, handler: Handler): void } } }): void;
  start(): void;
}

/** Elasticsearch's limit on the first line of a request, which holds the pattern. */
const PATTERN_LENGTH = 4096;

const name = schema.string({ minLength: 1, maxLength: LIMITS.idBytes });
const q = schema.string({ maxLength: LIMITS.queryLength });
const count = schema.maybe(schema.number({ min: 0, max: LIMITS.queryLength }));
const literals = (...values: string[]): object => schema.oneOf(values.map((value) => schema.literal(value)));

const ROUTE = {
  path: '/internal/docqac/row' satisfies KibanaRoutePath,
  options: { access: 'internal' },
  security: {
    authz: { enabled: false, reason: 'Elasticsearch authorises each call: the row is searched as the current user.' },
  },
  validate: {
    body: schema.object({
      row: schema.object({ index: name, id: name, routing: schema.maybe(name) }),
      pattern: schema.maybe(schema.string({ minLength: 1, maxLength: PATTERN_LENGTH })),
      operation: schema.oneOf([
        schema.object({ name: schema.literal('open') }),
        schema.object({ name: schema.literal('passages'), q }),
        schema.object({
          name: schema.literal('log'),
          q,
          outcome: schema.maybe(schema.object({ results: count, rank: count, typed: count })),
        }),
        schema.object({
          name: schema.literal('suggest'),
          q,
          mode: literals('instant', 'guided'),
          size: schema.number({ min: 1, max: LIMITS.suggestions }),
        }),
      ]),
    }),
  },
};

function handlerOf(client: RowClient): Handler {
  return async (context, request, response) => {
    const { elasticsearch, security } = await context.core;
    const user = { profile: security.authc.getCurrentUser(), elasticsearch: elasticsearch.client.asCurrentUser };
    const abandoned = new AbortController();
    request.events.aborted$.subscribe(() => abandoned.abort());
    try {
      return response.ok({ body: await client.call(user, request.body, abandoned.signal) });
    } catch (error) {
      if (!(error instanceof DocqacError)) throw error;
      const { status, code, message } = error;
      return response.customError({ statusCode: status, body: { message, attributes: { code } } });
    }
  };
}

/** Both keys are optional, so that Kibana still starts between installing the plugin and configuring it. */
export const config = {
  schema: schema.object({
    url: schema.maybe(schema.uri({ scheme: ['http', 'https'] })),
    signingKey: schema.maybe(schema.string({ minLength: 1 })),
  }),
};

/** The server half of the Kibana plugin. */
export function plugin(initializer: { config: { get(): PluginConfig } }): Plugin {
  return {
    setup: (core) => core.http.createRouter().post(ROUTE, handlerOf(new RowClient(initializer.config.get()))),
    start() {},
  };
}
