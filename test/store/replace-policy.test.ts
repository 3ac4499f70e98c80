import { describe, expect, it } from 'vitest';
import { applyReplacePolicy } from '../../src/store/replace-policy.js';

const api = undefined;
const file = (root, name = 'a.txt') => ({ kind: 'file', root, path: `${root}/${name}`, size: 1, modifiedMs: 1 });
const records = (path) => ({ kind: 'record', root: path, path });
const row = (version) => ({ kind: 'index', index: 'docs', version });

const apply = (stored, origin, policy, isSameInput = false) =>
  applyReplacePolicy({ id: 'a', generation: 1, state: 'ready', origin: stored }, { origin, policy }, isSameInput);

describe('the replace policy', () => {
  it.each([
    ['any', file('/a'), api],
    ['any', file('/a'), file('/b')],
    ['same-source', file('/a'), file('/a', 'moved.txt')],
    ['same-source', api, records('/a/new.jsonl')],
    ['same-source', records('/a/old.jsonl'), records('/a/new.jsonl')],
    ['synced', row('1'), row('2')],
  ])('%s lets %j be replaced from %j', (replaces, stored, origin) => {
    expect(apply(stored, origin, { replaces })).toEqual(origin);
  });

  it.each([
    ['any', row('1'), api, 'mirrors a row'],
    ['any', row('1'), file('/a'), 'mirrors a row'],
    ['same-source', file('/a'), file('/b'), 'came from /a/a.txt'],
    ['same-source', api, file('/a'), 'written through the API'],
    ['same-source', records('/a/old.jsonl'), records('/b/new.jsonl'), 'came from /a/old.jsonl'],
    ['synced', file('/a'), row('1'), 'came from no index'],
    ['none', file('/a'), file('/a'), 'came earlier in this run'],
  ])('%s keeps %j against %j', (replaces, stored, origin, message) => {
    expect(() => apply(stored, origin, { replaces })).toThrow(message);
  });

  it.each(['same-source', 'none'])('%s leaves equal text with the source that had it', (replaces) => {
    expect(apply(file('/a'), file('/b'), { replaces }, true)).toEqual(file('/a'));
  });

  it('keeps the documents of a kept file, and of no other', () => {
    const policy = { replaces: 'any', keptFiles: new Set(['/a/kept.jsonl']) };
    expect(() => apply(records('/a/kept.jsonl'), api, policy)).toThrow('came earlier in this run');
    expect(apply(records('/a/other.jsonl'), api, policy)).toBe(api);
  });
});
