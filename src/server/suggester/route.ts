import { Type } from '@sinclair/typebox';
import type { Engine } from '../../api/engine.js';
import type { ErrorCode } from '../../core/errors.js';
import type { ErrorResponse } from '../../core/wire.js';
import { CollectionReader } from '../../search/collection-reader.js';
import { type App, collectionOf, deadlineFor } from '../http/app.js';
import type { SuggestTimer } from '../http/metrics.js';
import { COLLECTION_PARAMS } from '../http/schemas.js';
import { answerSearch, type Suggest } from './answer.js';
import { readSearchRequest } from './request.js';

/** What the official clients send, with `compatible-with` as a parameter. */
const VENDOR_JSON = 'application/vnd.elasticsearch+json';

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
const EXAMPLE = { suggest: { s: { prefix: 'ind', completion: { field: 's', contexts: { document: ['lease.md'] } } } } };

function elasticsearchErrorOf({ error: { code, message } }: ErrorResponse, status: number): object {
  const cause = { type: ERROR_TYPES[code] ?? 'exception', reason: message };
  return { error: { root_cause: [cause], ...cause }, status };
}

/** Answers as Elasticsearch's completion suggester does, so that its clients need no change. */
export function addSearchRoute(app: App, engine: Engine, timer: SuggestTimer): void {
  app.register(async (scope: App) => {
    scope.addContentTypeParser(VENDOR_JSON, { parseAs: 'string' }, scope.getDefaultJsonParser('error', 'error'));
    scope.addHook('preSerialization', (_request, reply, payload, done) => {
      const { statusCode } = reply;
      done(null, statusCode < 400 ? payload : elasticsearchErrorOf(payload as ErrorResponse, statusCode));
    });
    scope.addHook('onSend', (_request, reply, payload, done) => {
      // The official clients reject a response without this header.
      reply.header('x-elastic-product', 'Elasticsearch');
      done(null, payload);
    });
    scope.post(
      '/:collection/_search',
      {
        config: { access: 'read' },
        schema: {
          summary: "Elasticsearch's completion suggester; the context named document sets the scope",
          params: COLLECTION_PARAMS,
          body: { ...ANYTHING, examples: [EXAMPLE] },
          response: { 200: ANYTHING, '4xx': ERROR, '5xx': ERROR },
        },
      },
      async (request, reply) => {
        const asked = readSearchRequest(request.body, request.query);
        const collection = collectionOf(engine, request);
        const suggest: Suggest = async (keystroke) => {
          const answer = await collection.suggest(keystroke, deadlineFor(engine, request));
          timer(answer);
          return answer;
        };
        const reader = await CollectionReader.of(
          engine,
          engine.store.collection(request.params.collection),
          request.caller,
        );
        const answer = await answerSearch(reader, suggest, asked);
        return reply.type('application/json').send(JSON.stringify(answer, null, asked.isPretty ? 2 : 0));
      },
    );
  });
}
