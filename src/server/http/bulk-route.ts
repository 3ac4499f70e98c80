import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { Type } from '@sinclair/typebox';
import type { Engine } from '../../api/engine.js';
import { DocqacError, messageOf } from '../../core/errors.js';
import { RECORD_FORMATS, type RecordFormat } from '../../ingest/readers/formats.js';
import { noRecords } from '../../ingest/readers/refusals.js';
import { type App, signalOf } from './app.js';
import { disclose } from './errors.js';
import { COLLECTION_PARAMS, flag, replies } from './schemas.js';

const NDJSON = 'application/x-ndjson';
/** Many clients read nothing until they have sent everything, so about a million results may wait for them. */
const UNREAD_BYTES = 96 * 2 ** 20;

const RESULTS = Type.Unsafe<PassThrough>({
  type: 'string',
  description:
    'For each line, in order: {line, id, result, state, leftOut?} or {line, error}. A last {error} with no line means that the rest was not stored.',
});

const SCHEMA = {
  summary: 'Add or replace many documents, as a stream',
  description: `The body is ${NDJSON}: one {id, text, title?, url?, summary?, format?, metadata?} on each line.`,
  params: COLLECTION_PARAMS,
  querystring: Type.Object({
    wait: flag('Give each result once its document is indexed.'),
    lexicalOnly: flag('Skip embedding.'),
    format: Type.Optional(
      Type.Unsafe<RecordFormat>(Type.String({ enum: Object.keys(RECORD_FORMATS), default: 'jsonl' })),
    ),
    replace: Type.Optional(
      Type.Boolean({ default: true, description: 'False refuses a record whose id has another text already.' }),
    ),
  }),
  response: replies({ 200: { content: { [NDJSON]: { schema: RESULTS } } } }),
};

const noDocuments = (): DocqacError =>
  new DocqacError('invalid_input', 'The body holds no document. Send one JSON object on each line.');

export function addBulkRoute(app: App, engine: Engine): void {
  app.register(async (streams: App) => {
    streams.removeAllContentTypeParsers();
    streams.addContentTypeParser('*', (_request, _body, done) => done(null));
    streams.post('/v1/:collection/bulk', { config: { access: 'admin' }, schema: SCHEMA }, async (request, reply) => {
      const { ingestBulk } = await import('../../ingest/bulk.js');
      const signal = signalOf(reply);
      let results: PassThrough | undefined;
      const write = async (result: object): Promise<void> => {
        if (!results) {
          results = new PassThrough({ writableHighWaterMark: UNREAD_BYTES });
          reply.type(NDJSON).send(results);
        }
        if (!results.write(`${JSON.stringify(result)}\n`)) await once(results, 'drain', { signal });
      };
      try {
        // Keep the connection open after an error in the body, so that the error can be sent to the client.
        const body = request.raw.iterator({ destroyOnReturn: false });
        await ingestBulk(engine, request.params.collection, body, {
          wait: request.query.wait === true,
          lexicalOnly: request.query.lexicalOnly === true,
          format: request.query.format,
          replace: request.query.replace,
          mediaType: request.headers['content-type'],
          signal,
          onResult: write,
        });
        if (!results) throw noDocuments();
      } catch (error) {
        if (!results) throw messageOf(error) === noRecords().message ? noDocuments() : error;
        const { code, message } = disclose(error, request, reply);
        if (!signal.aborted) await write({ error: { code, message } });
      } finally {
        results?.end();
        request.raw.resume();
      }
      return reply;
    });
  });
}
