import { Type } from '@sinclair/typebox';
import type { FastifyInstance } from 'fastify';
import { Counter, Registry } from 'prom-client';
import type { Engine } from '../../api/engine.js';
import { DocqacError } from '../../core/errors.js';
import { addStoreMetrics, collectionMetrics } from './metrics.js';
import { replies } from './schemas.js';

const STATUS_REPLIES = replies({ 200: Type.Object({ status: Type.String() }) });

/** Adds /health, /ready and /metrics, and returns the registry behind the last. */
export function addMonitoringRoutes(app: FastifyInstance, engine: Engine): Registry {
  const registry = new Registry();
  addStoreMetrics(registry, engine);
  const errors = new Counter({
    name: 'docqac_request_errors_total',
    help: 'Requests that were refused or failed.',
    labelNames: ['code'],
    registers: [registry],
  });
  app.addHook('onError', (_request, _reply, error, done) => {
    errors.inc({ code: error instanceof DocqacError || error.statusCode ? error.code : 'internal' });
    done();
  });

  app.get(
    '/health',
    { config: { access: 'open' }, schema: { summary: 'Whether the process is alive', response: STATUS_REPLIES } },
    async () => ({ status: 'ok' }),
  );

  app.get(
    '/ready',
    { config: { access: 'open' }, schema: { summary: 'Whether the store answers', response: STATUS_REPLIES } },
    async () => {
      await engine.store.collections().catch(() => {
        throw new DocqacError('unavailable', 'The store does not answer. Check Redis or the data folder.');
      });
      return { status: 'ready' };
    },
  );

  app.get(
    '/metrics',
    {
      config: { access: 'read' },
      schema: {
        summary: "Metrics in Prometheus's format",
        response: replies({ 200: { content: { 'text/plain': { schema: Type.String() } } } }),
      },
    },
    async ({ caller, credential }, reply) => {
      // The counts span documents that a token's holder may not read.
      if (!caller.isAdmin && credential.kind !== 'read-key') {
        throw new DocqacError('forbidden', 'Metrics need a read-only key or the admin key.');
      }
      // A keyless server's callers are admins of its ordinary collections only.
      const showsProtected = credential.kind === 'admin-key';
      const parts = await Promise.all([registry.metrics(), collectionMetrics(engine, { showsProtected })]);
      return reply.type(registry.contentType).send(parts.join('\n'));
    },
  );
  return registry;
}
