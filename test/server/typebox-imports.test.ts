import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const LOADS_TYPEBOX = /^(import|export) (?!type )[^;]*(\/(insights-|rules-|collections-)?wire\.js|typebox)';/m;

it('loads TypeBox only with the HTTP routes, since it would slow every command and enlarge the panel', () => {
  const loaders = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter(
    (path) => path.endsWith('.ts') && LOADS_TYPEBOX.test(readFileSync(`src/${path}`, 'utf8')),
  );
  expect(loaders.filter((path) => !/^server.(http|suggester)/.test(path)).sort()).toEqual(
    ['collections-', 'insights-', 'rules-', ''].map((name) => `core/${name}wire.ts`),
  );
});
