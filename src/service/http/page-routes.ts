import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type {} from '@fastify/swagger';
import type { FastifyInstance } from 'fastify';
import { checkCollectionName } from '../../core/document.js';
import type { Engine } from '../engine.js';

const PAGE_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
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

function builtFile(name: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`#dist/panel/${name}`), 'utf8');
}

function addFile(app: FastifyInstance, url: string, type: string, body: string, headers: object = {}): void {
  const etag = `"${createHash('sha256').update(body).digest('base64url')}"`;
  app.get(url, { config: { access: 'open' }, schema: { hide: true } }, (request, reply) => {
    reply.headers({ ...headers, etag, 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff' });
    if (request.headers['if-none-match'] === etag) return reply.code(304).send();
    return reply.type(`${type}; charset=utf-8`).send(body);
  });
}

/** The reading page and the element's script. The page opens `homeCollection` unless its address names another. */
export function addPageRoutes(app: FastifyInstance, _engine: Engine, homeCollection = 'default'): void {
  const page = builtFile('index.html').replace(
    'collection="default"',
    `collection="${checkCollectionName(homeCollection)}"`,
  );
  addFile(app, '/', 'text/html', page, PAGE_HEADERS);
  addFile(app, '/panel/docqac-suggest.js', 'text/javascript', builtFile('docqac-suggest.js'), EMBEDDABLE_HEADERS);
}
