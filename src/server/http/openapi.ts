import { createRequire } from 'node:module';
import swagger from '@fastify/swagger';
import { type TObject, Type } from '@sinclair/typebox';
import type { FastifyInstance } from 'fastify';

/** Serves /openapi.json, made from the schemas of the routes that are added after this. */
export function addOpenApi(app: FastifyInstance): void {
  const { version, description } = createRequire(import.meta.url)('docqac/package.json');
  app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'docqac', version, description },
      components: { securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
      // A server on loopback with no key takes no credential.
      security: [{ bearer: [] }, {}],
    },
    transform({ schema, url }) {
      if (!schema) return { url, schema: { hide: true } };
      if (!url.endsWith('*') || !schema.params) return { url, schema };
      const { '*': id, ...others } = (schema.params as TObject).properties;
      return { url: url.replace('*', ':id'), schema: { ...schema, params: Type.Object({ ...others, id }) } };
    },
  });
  app.get('/openapi.json', { config: { access: 'open' } }, async () => app.swagger());
}
