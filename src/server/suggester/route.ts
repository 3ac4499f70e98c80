import { Type } from '@sinclair/typebox';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Collection } from '../../api/collection.js';
import type { Engine } from '../../api/engine.js';
import type { Caller } from '../../core/caller.js';
import { type ErrorCode, hasCode } from '../../core/errors.js';
import type { ErrorResponse } from '../../core/wire.js';
import { CollectionReader } from '../../search/collection-reader.js';
import { type App, deadlineFor } from '../http/app.js';
import { disclose } from '../http/errors.js';
import type { SuggestTimer } from '../http/metrics.js';
import { COLLECTION_PARAMS } from '../http/schemas.js';
import { answerSearch, type Suggest } from './answer.js';
import { readMultiSearch } from './multi-search.js';
import { readSearchRequest, type SearchRequest } from './request.js';

type Search = (request: FastifyRequest, collection: string, caller: Caller, asked: SearchRequest) => Promise<object>;

/** What the official clients send, with `compatible-with` as a parameter. */
const VENDOR_JSON = 'application/vnd.elasticsearch+json';
const LINE_TYPES = ['application/x-ndjson', 'application/vnd.elasticsearch+x-ndjson', 'application/json', VENDOR_JSON];
/** The official clients reject a response without this header. */
const PRODUCT_HEADER = { 'x-elastic-product': 'Elasticsearch' };

const ERROR_TYPES: Partial<Record<ErrorCode, string>> = {
  invalid_input: 'illegal_argument_exception',
  unauthorised: 'security_exception',
  forbidden: 'security_exception',
  not_found: 'index_not_found_exception',
  too_large: 'content_too_long_exception',
  unsupported_format: 'media_type_header_exception',
  rate_limited: 'es_rejected_execution_exception',
};

const ANYTHING = { type: 'object', additionalProperties: true };
const CAUSE = Type.Object({ type: Type.String(), reason: Type.String() }, { additionalProperties: true });
const ERROR = Type.Object({ error: CAUSE, status: Type.Integer() });
const RESPONSES = { 200: ANYTHING, '4xx': ERROR, '5xx': ERROR };
const EXAMPLE = { suggest: { s: { prefix: 'ind', completion: { field: 's', contexts: { document: ['lease.md'] } } } } };

function elasticsearchErrorOf({ error: { code, message } }: ErrorResponse, status: number): object {
  const cause = { type: ERROR_TYPES[code] ?? 'exception', reason: message };
  return { error: { root_cause: [cause], ...cause }, status };
}

/** Fastify reads no body of a GET, where Elasticsearch does. The route is already chosen, so only that changes. */
async function readBodyOfGet({ raw }: FastifyRequest): Promise<void> {
  if (raw.headers['transfer-encoding'] || Number(raw.headers['content-length']) > 0) raw.method = 'POST';
}

function sendJson(reply: FastifyReply, answer: object, isPretty: boolean): FastifyReply {
  return reply.type('application/json').send(JSON.stringify(answer, null, isPretty ? 2 : 0));
}

function addSingleSearch(scope: App, search: Search): void {
  scope.addContentTypeParser(VENDOR_JSON, { parseAs: 'string' }, scope.getDefaultJsonParser('error', 'error'));
  const schema = {
    summary: "Elasticsearch's completion suggester; the context named document sets the scope",
    params: COLLECTION_PARAMS,
    body: { ...ANYTHING, examples: [EXAMPLE] },
    response: RESPONSES,
  };
  const handler = async (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> => {
    const asked = readSearchRequest(request.body, request.query);
    const { collection } = request.params as { collection: string };
    return sendJson(reply, await search(request, collection, request.caller, asked), asked.isPretty);
  };
  const config = { access: 'read', takesAnyParameter: true } as const;
  scope.post('/:collection/_search', { config, schema }, handler);
  scope.get('/:collection/_search', { config, onRequest: readBodyOfGet }, handler);
}

function addMultiSearch(scope: App, search: Search): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser(LINE_TYPES, { parseAs: 'string' }, (_request, text, done) => done(null, text));
  const handler = async (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> => {
    const startMs = performance.now();
    const { collection } = request.params as { collection?: string };
    const searches = readMultiSearch(String(request.body ?? ''), request.query, collection);
    const outcomes = await Promise.allSettled(
      searches.map(async ({ index, asked }) => search(request, index, await scope.admit(request, reply, index), asked)),
    );
    // As in Elasticsearch, a refused credential fails the request, and anything else fails only its own search.
    const errors = outcomes.map((outcome) => outcome.status === 'rejected' && outcome.reason);
    if (errors.every((error) => hasCode(error, 'unauthorised'))) throw errors[0];
    const responses = outcomes.map((outcome) => {
      if (outcome.status === 'fulfilled') return { ...outcome.value, status: 200 };
      const { status, ...error } = disclose(outcome.reason, request, reply);
      return elasticsearchErrorOf({ error }, status);
    });
    return sendJson(reply, { took: Math.round(performance.now() - startMs), responses }, searches[0].asked.isPretty);
  };
  const options = { config: { access: 'batch', takesAnyParameter: true }, onRequest: readBodyOfGet, handler } as const;
  for (const url of ['/_msearch', '/:collection/_msearch']) scope.route({ method: ['GET', 'POST'], url, ...options });
}

/** Answers as Elasticsearch's completion suggester does, so that its clients need no change. */
export function addSearchRoute(app: App, engine: Engine, timer: SuggestTimer): void {
  const search: Search = async (request, name, caller, asked) => {
    const collection = new Collection(engine, name, caller);
    const suggest: Suggest = async (keystroke) => {
      const answer = await collection.suggest(keystroke, deadlineFor(engine, request));
      timer(answer);
      return answer;
    };
    return answerSearch(await CollectionReader.of(engine, engine.store.collection(name), caller), suggest, asked);
  };
  // A client's ping. Added before the reading page, it replaces that one's implied HEAD route.
  app.head('/', { config: { access: 'open', takesAnyParameter: true } }, (_request, reply) =>
    reply.headers(PRODUCT_HEADER).send(),
  );
  app.register(async (scope: App) => {
    scope.addHook('preSerialization', (_request, reply, payload, done) => {
      const { statusCode } = reply;
      done(null, statusCode < 400 ? payload : elasticsearchErrorOf(payload as ErrorResponse, statusCode));
    });
    scope.addHook('onSend', (_request, reply, payload, done) => {
      reply.headers(PRODUCT_HEADER);
      done(null, payload);
    });
    scope.register(async (single: App) => addSingleSearch(single, search));
    scope.register(async (multi: App) => addMultiSearch(multi, search));
  });
}
