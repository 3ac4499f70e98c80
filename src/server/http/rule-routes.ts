import { Type } from '@sinclair/typebox';
import type { Engine } from '../../api/engine.js';
import { Rules, RulesChange, SomeRules } from '../../core/rules-wire.js';
import { RULE_LIMITS } from '../../store/rule-checks.js';
import { type App, collectionOf } from './app.js';
import { COLLECTION_PARAMS, replies } from './schemas.js';

const PATH = '/v1/:collection/rules';
/** Twice what is stored, for indentation and comments. */
const OPTIONS = { config: { access: 'admin' }, bodyLimit: 2 * RULE_LIMITS.bytes } as const;
const SCHEMA = { params: COLLECTION_PARAMS, response: replies({ 200: Rules }) };

export function addRuleRoutes(app: App, engine: Engine): void {
  app.get(PATH, { config: OPTIONS.config, schema: { ...SCHEMA, summary: 'The synonyms and pins' } }, (request) =>
    collectionOf(engine, request).rules(),
  );

  app.put(
    PATH,
    {
      ...OPTIONS,
      schema: {
        ...SCHEMA,
        summary: 'Replace the synonyms, the pins or both',
        description: 'A list that is left out stays. A Solr synonym file may be sent as it is, as text/plain.',
        body: Type.Unsafe<SomeRules | string>({ ...SomeRules, type: ['object', 'string'] }),
      },
    },
    (request) => {
      const { body } = request;
      return collectionOf(engine, request).setRules(
        typeof body === 'string' ? { synonyms: body.split(/\r\n?|\n/) } : body,
      );
    },
  );

  app.post(
    PATH,
    {
      ...OPTIONS,
      schema: {
        ...SCHEMA,
        summary: 'Add or remove rules, and keep all others',
        body: Type.Object(RulesChange.properties, { anyOf: [{ required: ['add'] }, { required: ['remove'] }] }),
      },
    },
    (request) => collectionOf(engine, request).changeRules(request.body),
  );
}
