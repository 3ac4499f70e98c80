import type { FastifyInstance } from 'fastify';
import type { Engine } from '../../api/engine.js';
import { LIMITS } from '../../core/limits.js';
import type { Mode } from '../../core/wire.js';
import { collectionOf, deadlineFor } from './app.js';
import type { SuggestTimer } from './metrics.js';
import {
  array,
  COLLECTION_PARAMS,
  DOCUMENT_ID,
  integer,
  MODE,
  OPTIONAL_ID,
  object,
  QUERY,
  replies,
  SPANS,
  size,
  string,
} from './schemas.js';

const NUMBER = { type: 'number' };
const SCOPE = { ...OPTIONAL_ID, description: "A document's id. Without it, the whole collection." };

const SUGGESTION = object(
  {
    text: string(),
    score: NUMBER,
    source: string({ enum: ['document', 'document-log', 'global-log', 'model'] }),
    count: integer({ description: 'How many times the text occurs in the document.' }),
  },
  { document: string() },
);

const PASSAGE = object(
  { document: string(), snippet: string(), start: integer(), end: integer(), matches: SPANS },
  { title: string(), page: integer(), heading: string(), url: string() },
);

export function addSuggestRoutes(app: FastifyInstance, engine: Engine, timer: SuggestTimer): void {
  app.get<{ Querystring: { q: string; document?: string; size: number; mode: Mode; typos: boolean } }>(
    '/v1/:collection/suggest',
    {
      config: { access: 'read' },
      schema: {
        summary: 'The queries that the reader most likely means',
        params: COLLECTION_PARAMS,
        querystring: object(
          {},
          {
            q: string({ maxLength: LIMITS.prefixLength, default: '', description: 'What has been typed so far.' }),
            document: SCOPE,
            size: size(LIMITS.suggestions, 10),
            mode: { ...MODE, default: 'guided' },
            typos: { type: 'boolean', default: true },
          },
        ),
        response: replies({ 200: object({ suggestions: array(SUGGESTION), mode: MODE, tookMs: NUMBER }) }),
      },
    },
    async (request) => {
      const { q, document, size, mode, typos } = request.query;
      const asked = { prefix: q, document: document || undefined, size, mode, typos };
      const answer = await collectionOf(engine, request).suggest(asked, deadlineFor(engine, request));
      timer(answer);
      return answer;
    },
  );

  app.get<{ Querystring: { q: string; document?: string; size: number } }>(
    '/v1/:collection/passages',
    {
      config: { access: 'read' },
      schema: {
        summary: 'Where a query leads, best first',
        params: COLLECTION_PARAMS,
        querystring: object({ q: QUERY }, { document: SCOPE, size: size(LIMITS.passages, 10) }),
        response: replies({ 200: object({ passages: array(PASSAGE) }) }),
      },
    },
    (request) => {
      const { q, document, size } = request.query;
      return collectionOf(engine, request).passages({ query: q, document: document || undefined, size });
    },
  );

  app.get<{ Querystring: { q: string; document: string } }>(
    '/v1/:collection/matches',
    {
      config: { access: 'read' },
      schema: {
        summary: 'Every place in a document that a query leads to, in reading order',
        params: COLLECTION_PARAMS,
        querystring: object({ q: QUERY, document: DOCUMENT_ID }),
        response: replies({ 200: object({ matches: SPANS }) }),
      },
    },
    (request) => collectionOf(engine, request).matches({ query: request.query.q, document: request.query.document }),
  );
}
