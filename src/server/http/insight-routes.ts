import { Type } from '@sinclair/typebox';
import type { Engine } from '../../api/engine.js';
import { Insights } from '../../core/insights-wire.js';
import { LIMITS } from '../../core/limits.js';
import { type App, collectionOf } from './app.js';
import { COLLECTION_PARAMS, replies } from './schemas.js';

const date = (description: string) => Type.Optional(Type.String({ description, examples: ['2026-01-31'] }));

export function addInsightRoutes(app: App, engine: Engine): void {
  app.get(
    '/v1/:collection/insights',
    {
      config: { access: 'admin' },
      schema: {
        summary: 'What was searched for in a period, and how it went',
        params: COLLECTION_PARAMS,
        querystring: Type.Object({
          from: date('The first day, in UTC. By default the period has 30 days.'),
          to: date('The last day; by default, today.'),
          size: Type.Optional(Type.Integer({ minimum: 1, maximum: LIMITS.insightQueries })),
          format: Type.Optional(Type.String({ enum: ['json', 'csv'], description: 'CSV has a row for each query.' })),
        }),
        response: replies({ 200: Type.Unsafe<Insights | string>(Insights) }),
      },
    },
    async (request, reply) => {
      const { format, ...period } = request.query;
      const collection = collectionOf(engine, request);
      if (format !== 'csv') return collection.insights(period);
      const csv = await collection.insightsCsv(period);
      reply.header('content-disposition', `attachment; filename="${request.params.collection}-insights.csv"`);
      return reply.type('text/csv; charset=utf-8').send(csv);
    },
  );
}
