import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import type { Engine } from '../../api/engine.js';
import { DocqacError, messageOf } from '../../core/errors.js';
import { noRecords } from '../../ingest/readers/refusals.js';
import { signalOf } from './app.js';
import { disclose } from './errors.js';
import { COLLECTION_PARAMS, object, replies, string } from './schemas.js';

const NDJSON = 'application/x-ndjson';
/** Many clients read nothing until they have sent everything, so about a million results may wait for them. */
const UNREAD_BYTES = 96 * 2 ** 20;

const lines = (description: string): Record<string, unknown> => ({
  content: { [NDJSON]: { schema: string({ description }) } },
});
const flag = (description: string): Record<string, unknown> => ({ type: 'boolean', default: false, description });

const SCHEMA = {
  summary: 'Add or replace many documents, as a stream',
  description: `The body is ${NDJSON}: one {id, text, title?, url?, summary?} on each line.`,
  params: COLLECTION_PARAMS,
  querystring: object(
    {},
    { wait: flag('Give each result once its document is indexed.'), lexicalOnly: flag('Skip embedding.') },
  ),
  response: replies({
    200: lines(
      'For each line, in order: {line, id, result, state} or {line, error}. A last {error} with no line means that the rest was not stored.',
    ),
  }),
};

type BulkRoute = { Params: { collection: string }; Querystring: { wait: boolean; lexicalOnly: boolean } };

const noDocuments = (): DocqacError =>
  new DocqacError('invalid_input', 'The body holds no document. Send one JSON object on each line.');

export function addBulkRoute(app: FastifyInstance, engine: Engine): void {
  app.register(async (streams) => {
    streams.removeAllContentTypeParsers();
    streams.addContentTypeParser('*', (_request, _body, done) => done(null));
    streams.post<BulkRoute>(
      '/v1/:collection/bulk',
      { config: { access: 'admin' }, schema: SCHEMA },
      async (request, reply) => {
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
          // The request must outlive a fault in its body, so that the fault can be told.
          const body = request.raw.iterator({ destroyOnReturn: false });
          await ingestBulk(engine, request.params.collection, body, {
            ...request.query,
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
      },
    );
  });
}
