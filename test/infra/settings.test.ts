import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { flagOf, resolveSettings } from '../../src/infra/settings/settings.js';

it("reads a flag's text and a library's value alike", () => {
  const fromText = resolveSettings({ port: '80', readKeys: 'a, b', prompt: 'p+tus' });
  expect(fromText).toMatchObject({ port: 80, readKeys: ['a', 'b'], prompt: 'P+TUS' });
  expect(resolveSettings({ port: 80, readKeys: ['a', 'b'], prompt: 'P+TUS' })).toEqual(fromText);
});

it('names a bad setting without repeating its value', () => {
  const refuse = () => resolveSettings({ redis: 'http://user:opensesame@host' });
  expect(refuse).toThrow(/--redis, DOCQAC_REDIS/);
  expect(refuse).not.toThrow(/opensesame/);
});

it('has every setting in the manual', () => {
  const manual = readFileSync('docs/reference/settings.md', 'utf8');
  expect(Object.keys(resolveSettings()).filter((name) => !manual.includes(`\`${flagOf(name)}\``))).toEqual([]);
});
