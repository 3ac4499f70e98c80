import { Type } from '@sinclair/typebox';
import type { FastifyRequest } from 'fastify';
import type { Engine } from '../../api/engine.js';
import { type Document, TEXT_FORMATS } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { Metadata } from '../../core/metadata.js';
import { DocumentListResponse, DocumentResponse, DocumentSummary } from '../../core/wire.js';
import type { DocumentFile } from '../../ingest/edits.js';
import { type App, collectionOf, signalOf } from './app.js';
import { addFileRoute } from './file-route.js';
import { COLLECTION, COLLECTION_PARAMS, DOCUMENT_ID, FILTER, flag, replies, size } from './schemas.js';

/** A wildcard, so that an id's slashes may be sent as they are or escaped. */
const DOCUMENT_PATH = '/v1/:collection/documents/*';
const DOCUMENT_PARAMS = Type.Object({ collection: COLLECTION, '*': DOCUMENT_ID });

/** While the queue or Redis is full, a PUT that is not to wait gets a 503 with the reason after this long. */
const ROOM_WAIT_MS = 5000;

const METADATA = 'An object of strings, numbers, booleans and lists of strings.';
const TEXT_OR_NULL = Type.Optional(Type.Unsafe({ type: ['string', 'null'] }));
const PUT_BODY = {
  content: {
    'application/json': {
      schema: Type.Object({
        text: Type.String({ description: '`#` headings and code fences are understood.' }),
        title: TEXT_OR_NULL,
        url: TEXT_OR_NULL,
        summary: TEXT_OR_NULL,
        format: Type.Optional(Type.Unsafe({ description: `Read the text as a file: ${TEXT_FORMATS.join(', ')}.` })),
        metadata: Type.Optional(Type.Unsafe({ description: METADATA })),
      }),
    },
    'application/octet-stream': {
      schema: { description: "A file. Its format is the id's extension, or the media type." },
    },
  },
};

function parseMetadata(json: string | undefined): Metadata | undefined {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    throw new DocqacError('invalid_input', 'The parameter "metadata" must be JSON such as {"team": "legal"}.');
  }
}

function readInput(id: string, { body, headers }: FastifyRequest, metadata?: string): Document | DocumentFile {
  if (body instanceof Uint8Array) {
    return { id, bytes: body, mediaType: headers['content-type'], metadata: parseMetadata(metadata) };
  }
  if (body === undefined) throw new DocqacError('invalid_input', "The body is empty. Send JSON or a file's bytes.");
  if (metadata !== undefined) {
    throw new DocqacError('invalid_input', 'The parameter "metadata" is for a file. Put it in the JSON body.');
  }
  const document = { id, ...(body as Omit<Document, 'id'>) };
  if (String(document.id) === id) return document;
  throw new DocqacError('invalid_input', `The body's id is not "${id}", which the path names. Leave it out.`);
}

export function addDocumentRoutes(app: App, engine: Engine): void {
  addFileRoute(app, engine);
  app.get(
    '/v1/:collection/documents',
    {
      config: { access: 'read' },
      schema: {
        summary: 'One page of the documents that the caller may read',
        params: COLLECTION_PARAMS,
        querystring: Type.Object({
          filter: FILTER,
          name: Type.Optional(
            Type.String({ maxLength: LIMITS.idBytes, description: 'Words that the id or the title must contain.' }),
          ),
          state: Type.Optional(DocumentSummary.properties.state),
          total: flag('Count the documents of all pages.'),
          after: Type.Optional(Type.String({ maxLength: 2048 })),
          size: size(LIMITS.listPage, 50),
        }),
        response: replies({ 200: DocumentListResponse }),
      },
    },
    (request) => collectionOf(engine, request).list(request.query),
  );

  app.get(
    DOCUMENT_PATH,
    {
      config: { access: 'read' },
      schema: {
        summary: 'A document, with its text once it is published',
        params: DOCUMENT_PARAMS,
        querystring: Type.Object({
          text: Type.Optional(Type.Boolean({ default: true, description: 'False gives only what the list does.' })),
        }),
        response: replies({ 200: DocumentResponse }),
      },
    },
    (request) => collectionOf(engine, request).get(request.params['*'], request.query),
  );

  app.post(
    '/v1/:collection/retry',
    {
      config: { access: 'admin' },
      schema: {
        summary: "Run a document's failed stage again",
        params: COLLECTION_PARAMS,
        body: Type.Object({ id: DOCUMENT_ID }),
        response: replies({ 202: DocumentSummary }),
      },
    },
    async (request, reply) => reply.code(202).send(await collectionOf(engine, request).retry(request.body.id)),
  );

  app.delete(
    DOCUMENT_PATH,
    {
      config: { access: 'admin' },
      schema: {
        summary: 'Delete a document and the searches made in it',
        params: DOCUMENT_PARAMS,
        response: replies({ 200: Type.Object({ id: Type.String(), deleted: Type.Boolean() }) }),
      },
    },
    async (request) => {
      await collectionOf(engine, request).delete(request.params['*']);
      return { id: request.params['*'], deleted: true };
    },
  );

  app.register(async (files: App) => {
    files.removeContentTypeParser('text/plain');
    files.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
    files.put(
      DOCUMENT_PATH,
      {
        config: { access: 'admin' },
        bodyLimit: LIMITS.fileBytes,
        schema: {
          summary: 'Add or replace a document',
          params: DOCUMENT_PARAMS,
          querystring: Type.Object({
            wait: flag('Reply once it is indexed.'),
            metadata: Type.Optional(Type.String({ description: `For a file, as JSON. ${METADATA}` })),
          }),
          body: PUT_BODY,
          response: replies({ 200: DocumentSummary, 202: DocumentSummary }),
        },
      },
      async (request, reply) => {
        const { wait, metadata } = request.query;
        const signal = wait ? signalOf(reply) : AbortSignal.timeout(ROOM_WAIT_MS);
        const summary = await collectionOf(engine, request).put(readInput(request.params['*'], request, metadata), {
          wait,
          signal,
        });
        return reply.code(wait ? 200 : 202).send(summary);
      },
    );
  });
}
