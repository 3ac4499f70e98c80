import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Engine } from '../../api/engine.js';
import type { Document } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { DocumentFile } from '../../ingest/edits.js';
import { collectionOf, signalOf } from './app.js';
import {
  array,
  COLLECTION,
  COLLECTION_PARAMS,
  DOCUMENT_ID,
  FAILURE,
  integer,
  object,
  replies,
  size,
  string,
} from './schemas.js';

/** A wildcard, so that an id's slashes may be sent as they are or escaped. */
const DOCUMENT_PATH = '/v1/:collection/documents/*';
const DOCUMENT_PARAMS = object({ collection: COLLECTION, '*': DOCUMENT_ID });

/** While the queue or Redis is full, a PUT that is not to wait gets a 503 with the reason after this long. */
const ROOM_WAIT_MS = 5000;

type DocumentRoute = { Params: { '*': string } };

const IDENTITY = { id: string(), state: string({ enum: ['queued', 'suggestible', 'ready', 'failed'] }) };
const DETAILS = { title: string(), url: string(), language: string(), words: integer(), error: FAILURE };
const SUMMARY = object(IDENTITY, DETAILS);

const TEXT_OR_NULL = { type: ['string', 'null'] };
const PUT_BODY = {
  content: {
    'application/json': {
      schema: object(
        { text: string({ description: '`#` headings and code fences are understood.' }) },
        { title: TEXT_OR_NULL, url: TEXT_OR_NULL, summary: TEXT_OR_NULL },
      ),
    },
    'application/octet-stream': {
      schema: { description: "A file. Its format is the id's extension, or the media type." },
    },
  },
};

function inputOf({ body, headers, params }: FastifyRequest<DocumentRoute>): Document | DocumentFile {
  const id = params['*'];
  if (body instanceof Uint8Array) return { id, bytes: body, mediaType: headers['content-type'] };
  if (body === undefined) throw new DocqacError('invalid_input', "The body is empty. Send JSON or a file's bytes.");
  const document = { id, ...(body as Omit<Document, 'id'>) };
  if (String(document.id) === id) return document;
  throw new DocqacError('invalid_input', `The body's id is not "${id}", which the path names. Leave it out.`);
}

export function addDocumentRoutes(app: FastifyInstance, engine: Engine): void {
  app.get<{ Querystring: { after?: string; size: number } }>(
    '/v1/:collection/documents',
    {
      config: { access: 'read' },
      schema: {
        summary: 'One page of the documents that the caller may read',
        params: COLLECTION_PARAMS,
        querystring: object({}, { after: string({ maxLength: 2048 }), size: size(LIMITS.listPage, 50) }),
        response: replies({ 200: object({ documents: array(SUMMARY) }, { next: string() }) }),
      },
    },
    (request) => collectionOf(engine, request).list(request.query),
  );

  app.get<DocumentRoute>(
    DOCUMENT_PATH,
    {
      config: { access: 'read' },
      schema: {
        summary: 'A document, with its text once it is published',
        params: DOCUMENT_PARAMS,
        response: replies({
          200: object(IDENTITY, { ...DETAILS, text: string(), summary: string(), pages: array(integer()) }),
        }),
      },
    },
    (request) => collectionOf(engine, request).get(request.params['*']),
  );

  app.delete<DocumentRoute>(
    DOCUMENT_PATH,
    {
      config: { access: 'admin' },
      schema: {
        summary: 'Delete a document and the searches made in it',
        params: DOCUMENT_PARAMS,
        response: replies({ 200: object({ id: string(), deleted: { type: 'boolean' } }) }),
      },
    },
    async (request) => {
      await collectionOf(engine, request).delete(request.params['*']);
      return { id: request.params['*'], deleted: true };
    },
  );

  app.register(async (files) => {
    files.removeContentTypeParser('text/plain');
    files.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
    files.put<DocumentRoute & { Querystring: { wait: boolean } }>(
      DOCUMENT_PATH,
      {
        config: { access: 'admin' },
        bodyLimit: LIMITS.fileBytes,
        schema: {
          summary: 'Add or replace a document',
          params: DOCUMENT_PARAMS,
          querystring: object(
            {},
            { wait: { type: 'boolean', default: false, description: 'Reply once it is indexed.' } },
          ),
          body: PUT_BODY,
          response: replies({ 200: SUMMARY, 202: SUMMARY }),
        },
      },
      async (request, reply) => {
        const { wait } = request.query;
        const signal = wait ? signalOf(reply) : AbortSignal.timeout(ROOM_WAIT_MS);
        const summary = await collectionOf(engine, request).put(inputOf(request), { wait, signal });
        return reply.code(wait ? 200 : 202).send(summary);
      },
    );
  });
}
