import { Type } from '@sinclair/typebox';
import type { Engine } from '../../api/engine.js';
import type { Span } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import { asBuffer } from '../../infra/backend.js';
import { type App, collectionOf } from './app.js';
import { COLLECTION_PARAMS, DOCUMENT_ID, replies } from './schemas.js';

const PDF = 'application/pdf';
const BODY = { content: { [PDF]: { schema: Type.Unsafe<Buffer>({ type: 'string', format: 'binary' }) } } };

/** A user's file is never opened as a page of this site, which holds the reader's credential. */
const HEADERS = {
  'accept-ranges': 'bytes',
  'content-disposition': 'attachment',
  'content-security-policy': "sandbox; default-src 'none'",
  'x-content-type-options': 'nosniff',
};

/** Undefined for anything but one well-formed range: HTTP then lets a server send the whole. */
function rangeOf(header: string | undefined, length: number): Span | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? '') ?? [];
  if (!first) return last ? [Math.max(0, length - Number(last)), length] : undefined;
  if (last && Number(last) < Number(first)) return undefined;
  return [Number(first), last ? Math.min(length, Number(last) + 1) : length];
}

export function addFileRoute(app: App, engine: Engine): void {
  app.get(
    '/v1/:collection/file',
    {
      config: { access: 'read' },
      schema: {
        summary: 'The PDF that a document was read from, whole or by a range of bytes',
        params: COLLECTION_PARAMS,
        querystring: Type.Object({
          document: DOCUMENT_ID,
          version: Type.Optional(Type.String({ description: "The document's `fileVersion`. Any other gets a 409." })),
        }),
        response: replies({ 200: BODY, 206: BODY }),
      },
    },
    async (request, reply) => {
      const { document, version } = request.query;
      const bytes = asBuffer(await collectionOf(engine, request).file(document, { version }));
      const range = rangeOf(request.headers.range, bytes.length);
      if (!range) return reply.headers(HEADERS).type(PDF).send(bytes);
      const [start, end] = range;
      if (start >= end) {
        reply.header('content-range', `bytes */${bytes.length}`);
        throw new DocqacError('bad_range', `The file has ${bytes.length} bytes. Ask for a range within them.`);
      }
      reply.code(206).headers({ ...HEADERS, 'content-range': `bytes ${start}-${end - 1}/${bytes.length}` });
      return reply.type(PDF).send(bytes.subarray(start, end));
    },
  );
}
