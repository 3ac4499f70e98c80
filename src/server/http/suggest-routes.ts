import { Type } from '@sinclair/typebox';
import type { Engine } from '../../api/engine.js';
import { LIMITS } from '../../core/limits.js';
import { MatchesResponse, Mode, PassagesResponse, SearchResponse, SuggestResponse } from '../../core/wire.js';
import { type App, collectionOf, deadlineFor } from './app.js';
import type { SuggestTimer } from './metrics.js';
import { COLLECTION_PARAMS, DOCUMENT_ID, FILTER, OPTIONAL_ID, QUERY, replies, size } from './schemas.js';

const PREFIX = Type.String({ maxLength: LIMITS.queryLength, default: '', description: 'What has been typed so far.' });
const RERANK = Type.Optional(Type.Boolean({ default: true, description: 'False leaves the models out.' }));
const SCOPE = Type.Optional(
  Type.String({ ...OPTIONAL_ID, description: "A document's id. Without it, the whole collection." }),
);

export function addSuggestRoutes(app: App, engine: Engine, timer: SuggestTimer): void {
  app.get(
    '/v1/:collection/suggest',
    {
      config: { access: 'read' },
      schema: {
        summary: 'The queries that the reader most likely means',
        params: COLLECTION_PARAMS,
        querystring: Type.Object({
          q: Type.Optional(PREFIX),
          document: SCOPE,
          filter: FILTER,
          size: size(LIMITS.suggestions, 10),
          mode: Type.Optional(Type.Unsafe<Mode>({ ...Mode, default: 'guided' })),
          typos: Type.Optional(Type.Boolean({ default: true })),
        }),
        response: replies({ 200: SuggestResponse }),
      },
    },
    async (request) => {
      const { q = '', document, filter, size, mode, typos } = request.query;
      const asked = { prefix: q, document: document || undefined, filter, size, mode, typos };
      const answer = await collectionOf(engine, request).suggest(asked, deadlineFor(engine, request));
      timer(answer);
      return answer;
    },
  );

  app.get(
    '/v1/:collection/passages',
    {
      config: { access: 'read' },
      schema: {
        summary: 'Where a query leads, best first',
        params: COLLECTION_PARAMS,
        querystring: Type.Object({
          q: QUERY,
          document: SCOPE,
          filter: FILTER,
          size: size(LIMITS.passages, 10),
          rerank: RERANK,
        }),
        response: replies({ 200: PassagesResponse }),
      },
    },
    (request) => {
      const { q, document, filter, size, rerank } = request.query;
      const asked = { query: q, document: document || undefined, filter, size, rerank };
      return collectionOf(engine, request).passages(asked, deadlineFor(engine, request));
    },
  );

  app.get(
    '/v1/:collection/search',
    {
      config: { access: 'read' },
      schema: {
        summary: 'The documents that match a query, with their best passages',
        params: COLLECTION_PARAMS,
        querystring: Type.Object({
          q: QUERY,
          filter: FILTER,
          facets: Type.Optional(
            Type.Array(Type.String(), { description: 'Metadata fields to count; repeat it, or use commas.' }),
          ),
          from: Type.Optional(Type.Integer({ minimum: 0, default: 0 })),
          size: size(LIMITS.searchPage, 10),
          rerank: RERANK,
        }),
        response: replies({ 200: SearchResponse }),
      },
    },
    (request) => {
      const { q, facets = [], ...rest } = request.query;
      const fields = facets.flatMap((list) => list.split(',')).filter((field) => field !== '');
      return collectionOf(engine, request).search({ query: q, facets: fields, ...rest }, deadlineFor(engine, request));
    },
  );

  app.get(
    '/v1/:collection/matches',
    {
      config: { access: 'read' },
      schema: {
        summary: 'Every place in a document that a query leads to, in reading order',
        params: COLLECTION_PARAMS,
        querystring: Type.Object({ q: QUERY, document: DOCUMENT_ID }),
        response: replies({ 200: MatchesResponse }),
      },
    },
    (request) => collectionOf(engine, request).matches({ query: request.query.q, document: request.query.document }),
  );
}
