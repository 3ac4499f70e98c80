import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ELASTICSEARCH_SETTINGS } from '../../src/infra/settings/elasticsearch.js';

it.each(Object.keys(ELASTICSEARCH_SETTINGS))('compose.yaml passes on the variable of %s', (name) => {
  const variable = `DOCQAC_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
  expect(readFileSync('deploy/compose.yaml', 'utf8')).toContain(`    ${variable}:\n`);
});
