import type { Engine } from '../../api/engine.js';
import { checkCollectionName } from '../../core/document.js';
import type { Server } from '../../core/server.js';
import { addSearchRoute } from '../suggester/route.js';
import { type App, createApp, listen } from './app.js';
import { addBulkRoute } from './bulk-route.js';
import { addCollectionRoutes } from './collection-routes.js';
import { addDocumentRoutes } from './document-routes.js';
import { addInsightRoutes } from './insight-routes.js';
import { addSuggestMetrics } from './metrics.js';
import { addMonitoringRoutes } from './monitoring.js';
import { addOpenApi } from './openapi.js';
import { addPageRoutes } from './page-routes.js';
import { addQueryRoutes } from './query-routes.js';
import { addRowRoute } from './row-route.js';
import { addRuleRoutes } from './rule-routes.js';
import { addSuggestRoutes } from './suggest-routes.js';

/** After this, a request that needs a collection index which is still being built gets `still_indexing`. */
const BACKFILL_WAIT_MS = 2000;

/** Starts the HTTP service. Instant answers go out at once; the models load meanwhile. */
export async function serve(engine: Engine, homeCollection: string): Promise<Server> {
  checkCollectionName(homeCollection);
  engine.backfillWaitMs = BACKFILL_WAIT_MS;
  const app = createApp(engine);
  addOpenApi(app);
  app.register(async (routes: App) => {
    const registry = addMonitoringRoutes(routes, engine);
    const timer = addSuggestMetrics(registry, engine);
    addSuggestRoutes(routes, engine, timer);
    addSearchRoute(routes, engine, timer);
    addRowRoute(routes, engine);
    addDocumentRoutes(routes, engine);
    addBulkRoute(routes, engine);
    addQueryRoutes(routes, engine);
    addRuleRoutes(routes, engine);
    addInsightRoutes(routes, engine);
    addCollectionRoutes(routes, engine);
    addPageRoutes(routes, engine, homeCollection);
  });
  await engine.queue();
  const server = await listen(app, engine);
  engine
    .inference()
    .then(async (pools) => (await pools.of(homeCollection)).ready())
    .catch((error) => engine.noticeNoModel(error));
  void engine.reranker().then((reranker) => reranker.ready());
  return server;
}
