import { Type } from '@sinclair/typebox';
import { listCollections } from '../../api/collections.js';
import type { Engine } from '../../api/engine.js';
import { CollectionSummary, DropResponse } from '../../core/collections-wire.js';
import { type App, collectionOf } from './app.js';
import { COLLECTION_PARAMS, replies } from './schemas.js';

export function addCollectionRoutes(app: App, engine: Engine): void {
  app.get(
    '/v1/collections',
    {
      config: { access: 'admin' },
      schema: {
        summary: 'List the collections',
        response: replies({ 200: Type.Object({ collections: Type.Array(CollectionSummary) }) }),
      },
    },
    async ({ credential }) => {
      // A keyless server's callers are admins of its ordinary collections only.
      const all = await listCollections(engine.store);
      return { collections: all.filter(({ isProtected }) => !isProtected || credential.kind === 'admin-key') };
    },
  );

  app.delete(
    '/v1/:collection',
    {
      config: { access: 'admin' },
      schema: {
        summary: 'Drop a collection, with its documents, searches and rules',
        params: COLLECTION_PARAMS,
        response: replies({ 200: DropResponse }),
      },
    },
    (request) => collectionOf(engine, request).drop(),
  );
}
