import { Type } from '@sinclair/typebox';
import type { Engine } from '../../api/engine.js';
import { LIMITS } from '../../core/limits.js';
import { type App, collectionOf } from './app.js';
import { COLLECTION_PARAMS, OPTIONAL_ID, QUERY, replies } from './schemas.js';

const USER = Type.String({ minLength: 1, maxLength: LIMITS.userLength, description: 'Stored only as a keyed hash.' });
/** Host applications often number their users and documents. */
const textOrNumber = (text: object) => Type.Optional(Type.Unsafe({ ...text, type: ['string', 'integer', 'null'] }));
const whole = (description: string) => Type.Optional(Type.Integer({ minimum: 0, description }));
const OUTCOME = {
  results: whole('How many results it had. Without this, the server looks for its words.'),
  rank: whole('The row of the suggestion that was taken, from 1.'),
  typed: whole("How many of the query's characters the reader typed."),
};
const TERMS = Type.Optional(Type.Array(QUERY, { maxItems: LIMITS.blockedTerms }));
const BLOCKLIST_REPLIES = replies({ 200: Type.Object({ terms: Type.Array(Type.String()) }) });

const idOf = (given: unknown): string | undefined => String(given ?? '') || undefined;

export function addQueryRoutes(app: App, engine: Engine): void {
  app.post(
    '/v1/:collection/queries',
    {
      config: { access: 'read' },
      schema: {
        summary: 'Log a search that was made',
        description: 'It is suggested once three users have made it. A credential that names a user overrides `user`.',
        params: COLLECTION_PARAMS,
        body: Type.Object({ query: QUERY, document: textOrNumber(OPTIONAL_ID), user: textOrNumber(USER), ...OUTCOME }),
        response: replies({ 202: Type.Object({ accepted: Type.Boolean() }) }),
      },
    },
    async (request, reply) => {
      const { document, user, ...search } = request.body;
      await collectionOf(engine, request).logSearch({ ...search, document: idOf(document), user: idOf(user) });
      return reply.code(202).send({ accepted: true });
    },
  );

  app.delete(
    '/v1/:collection/queries',
    {
      config: { access: 'admin' },
      schema: {
        summary: "Erase a user's searches",
        params: COLLECTION_PARAMS,
        querystring: Type.Object({ user: USER }),
        response: replies({ 200: Type.Object({ erased: Type.Integer() }) }),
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

  app.post(
    '/v1/:collection/blocklist',
    {
      config: { access: 'admin' },
      schema: {
        summary: 'Block or unblock terms',
        params: COLLECTION_PARAMS,
        body: Type.Object({ add: TERMS, remove: TERMS }, { anyOf: [{ required: ['add'] }, { required: ['remove'] }] }),
        response: BLOCKLIST_REPLIES,
      },
    },
    async (request) => ({ terms: await collectionOf(engine, request).blocklist(request.body) }),
  );
}
