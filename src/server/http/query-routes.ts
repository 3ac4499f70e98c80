import type { FastifyInstance } from 'fastify';
import type { Engine } from '../../api/engine.js';
import { LIMITS } from '../../core/limits.js';
import type { Search } from '../../core/wire.js';
import type { BlocklistChange } from '../../store/blocked-terms.js';
import { collectionOf } from './app.js';
import { array, COLLECTION_PARAMS, integer, OPTIONAL_ID, object, QUERY, replies, string } from './schemas.js';

const USER = string({ minLength: 1, maxLength: LIMITS.userLength, description: 'Stored only as a keyed hash.' });
/** Host applications often number their users and documents. */
const ID_TYPES = ['string', 'integer', 'null'];
const TERMS = array(QUERY, { maxItems: LIMITS.blockedTerms });
const BLOCKLIST_REPLIES = replies({ 200: object({ terms: array(string()) }) });

const idOf = (given: unknown): string | undefined => String(given ?? '') || undefined;

export function addQueryRoutes(app: FastifyInstance, engine: Engine): void {
  app.post<{ Body: Search }>(
    '/v1/:collection/queries',
    {
      config: { access: 'read' },
      schema: {
        summary: 'Log a search that was made',
        description: 'It is suggested once three users have made it. A credential that names a user overrides `user`.',
        params: COLLECTION_PARAMS,
        body: object(
          { query: QUERY },
          { document: { ...OPTIONAL_ID, type: ID_TYPES }, user: { ...USER, type: ID_TYPES } },
        ),
        response: replies({ 202: object({ accepted: { type: 'boolean' } }) }),
      },
    },
    async (request, reply) => {
      const { query, document, user } = request.body;
      await collectionOf(engine, request).logSearch({ query, document: idOf(document), user: idOf(user) });
      return reply.code(202).send({ accepted: true });
    },
  );

  app.delete<{ Querystring: { user: string } }>(
    '/v1/:collection/queries',
    {
      config: { access: 'admin' },
      schema: {
        summary: "Erase a user's searches",
        params: COLLECTION_PARAMS,
        querystring: object({ user: USER }),
        response: replies({ 200: object({ erased: integer() }) }),
      },
    },
    async (request) => ({ erased: await collectionOf(engine, request).eraseUser(request.query.user) }),
  );

  app.get(
    '/v1/:collection/blocklist',
    {
      config: { access: 'admin' },
      schema: { summary: 'The terms that are never suggested', params: COLLECTION_PARAMS, response: BLOCKLIST_REPLIES },
    },
    async (request) => ({ terms: await collectionOf(engine, request).blocklist() }),
  );

  app.post<{ Body: BlocklistChange }>(
    '/v1/:collection/blocklist',
    {
      config: { access: 'admin' },
      schema: {
        summary: 'Block or unblock terms',
        params: COLLECTION_PARAMS,
        body: {
          ...object({}, { add: TERMS, remove: TERMS }),
          anyOf: [{ required: ['add'] }, { required: ['remove'] }],
        },
        response: BLOCKLIST_REPLIES,
      },
    },
    async (request) => ({ terms: await collectionOf(engine, request).blocklist(request.body) }),
  );
}
