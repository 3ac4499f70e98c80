import { hash } from 'node:crypto';
import { Type } from '@sinclair/typebox';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Engine } from '../../api/engine.js';
import { checkCollectionName } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { FileRules, ReadingResponse, RightsResponse } from '../../core/page-wire.js';
import { DOCUMENT_EXTENSIONS, IGNORED, RECORD_FORMATS } from '../../ingest/readers/formats.js';
import { blocksOf } from '../../text/blocks.js';
import { builtBytes, builtFile } from '../built-files.js';
import { type App, collectionOf } from './app.js';
import { COLLECTION_PARAMS, DOCUMENT_ID } from './schemas.js';

const PAGE_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  // The page's address holds the reader's query.
  'referrer-policy': 'same-origin',
};

const EMBEDDABLE_HEADERS = { 'access-control-allow-origin': '*', 'cross-origin-resource-policy': 'cross-origin' };

const FILE_RULES: FileRules = {
  documents: DOCUMENT_EXTENSIONS,
  records: RECORD_FORMATS,
  ignored: IGNORED.source,
  mostBytes: LIMITS.fileBytes,
};

const FILE_ROUTE = { config: { access: 'open', takesAnyParameter: true }, schema: { hide: true } } as const;
const VIEWER_FILE = /^(build|cmaps|iccs|standard_fonts|wasm)\/[\w-]+(\.\w+)+$/;

type Sender = (request: FastifyRequest, reply: FastifyReply) => FastifyReply;

function senderOf(type: string, body: string | Buffer, headers: object = {}): Sender {
  const etag = `"${hash('sha256', body, 'base64url')}"`;
  return (request, reply) => {
    reply.headers({ ...headers, etag, 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff' });
    if (request.headers['if-none-match'] === etag) return reply.code(304).send();
    return reply.type(type).send(body);
  };
}

function addFile(app: App, url: string, type: string, body: string, headers?: object): void {
  app.get(url, FILE_ROUTE, senderOf(`${type}; charset=utf-8`, body, headers));
}

/** PDF.js and its fonts, maps and decoders. Each is read when it is first asked for. */
function addViewerFiles(app: App): void {
  const senders = new Map<string, Sender>();
  app.get<{ Params: { '*': string } }>('/panel/pdfjs/*', FILE_ROUTE, (request, reply) => {
    const path = request.params['*'];
    if (!senders.has(path)) {
      // The character maps are those that ingestion uses.
      const body = VIEWER_FILE.test(path) && builtBytes(path.startsWith('cmaps/') ? path : `panel/pdfjs/${path}`);
      if (!body) throw new DocqacError('not_found', 'The PDF viewer has no such file.');
      senders.set(path, senderOf(/\.m?js$/.test(path) ? 'text/javascript' : 'application/octet-stream', body));
    }
    return senders.get(path)?.(request, reply);
  });
}

/** What the page needs beyond the public interface. */
function addPageData(app: App, engine: Engine): void {
  const config = { access: 'read' } as const;
  const schema = { hide: true, params: COLLECTION_PARAMS };
  app.get(
    '/v1/:collection/page/document',
    { config, schema: { ...schema, querystring: Type.Object({ id: DOCUMENT_ID }) } },
    async (request): Promise<ReadingResponse> => {
      const document = await collectionOf(engine, request).get(request.query.id);
      return { ...document, blocks: blocksOf(document.text ?? '') };
    },
  );
  app.get(
    '/v1/:collection/page/rights',
    { config, schema },
    ({ caller }): RightsResponse => ({ mayAdd: caller.isAdmin, files: FILE_RULES }),
  );
}

/** The reading page, the admin's page and the element's script. A page opens `homeCollection` unless its address names another. */
export function addPageRoutes(app: App, engine: Engine, homeCollection: string): void {
  const home = `collection="${checkCollectionName(homeCollection)}"`;
  for (const [url, html, name] of [
    ['/', 'index', 'page'],
    ['/admin', 'admin', 'admin'],
  ]) {
    const page = builtFile(`panel/${html}.html`).replace('collection="default"', home);
    addFile(app, url, 'text/html', page, PAGE_HEADERS);
    addFile(app, `/panel/${name}.js`, 'text/javascript', builtFile(`panel/${name}.js`));
    addFile(app, `/panel/${name}.css`, 'text/css', builtFile(`panel/${name}.css`));
  }
  addFile(app, '/panel/icon.svg', 'image/svg+xml', builtFile('panel/icon.svg'));
  addFile(app, '/panel/docqac-suggest.js', 'text/javascript', builtFile('panel/docqac-suggest.js'), EMBEDDABLE_HEADERS);
  addViewerFiles(app);
  addPageData(app, engine);
}
