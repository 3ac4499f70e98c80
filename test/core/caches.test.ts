import { expect, it, onTestFinished, vi } from 'vitest';
import { noticeOnce } from '../../src/core/notice-once.js';
import { RecentReads } from '../../src/core/recent-reads.js';
import { StructureCache } from '../../src/core/structure-cache.js';

it('opens a structure once for all who ask at the same time', async () => {
  const cache = new StructureCache(100);
  let opens = 0;
  const open = async () => ({ byteLength: 10, serial: ++opens });
  const [first, second] = await Promise.all([cache.get('a', open), cache.get('a', open)]);
  expect([first.serial, second.serial, cache.get('a', open).serial]).toEqual([1, 1, 1]);
});

it('drops the least recently used structures to stay within its bytes', async () => {
  const cache = new StructureCache(100);
  for (const key of ['a', 'b', 'a', 'c']) await cache.get(key, async () => ({ byteLength: 40, isOld: true }));
  expect(cache.bytes).toBe(80);
  expect((await cache.get('a', async () => ({ byteLength: 40 }))).isOld).toBe(true);
  expect((await cache.get('b', async () => ({ byteLength: 40 }))).isOld).toBeUndefined();
});

it('does not remember a read that failed', async () => {
  const recent = new RecentReads(1000);
  await expect(recent.get('a', () => Promise.reject(new Error('down')))).rejects.toThrow('down');
  expect(await recent.get('a', async () => 'up')).toBe('up');
  expect(await recent.get('a', async () => 'later')).toBe('up');
});

it('remembers a read for its life, counted from when it began', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const recent = new RecentReads(400);
  await recent.get('a', async () => clock.mockReturnValue(399) && 'first');
  expect(await recent.get('a', async () => 'second')).toBe('first');
  clock.mockReturnValue(400);
  expect(await recent.get('a', async () => 'second')).toBe('second');
});

it('remembers nothing when the life is zero', async () => {
  const recent = new RecentReads(0);
  await recent.get('a', async () => 'first');
  expect(await recent.get('a', async () => 'second')).toBe('second');
});

it('sends each notice once, and again only after its pause', async () => {
  const notice = vi.fn();
  const [once, repeating] = [noticeOnce({ notice }), noticeOnce({ notice }, 1)];
  for (const message of ['a', 'b', 'a']) once(message);
  repeating('c');
  await vi.waitFor(() => {
    once('a');
    repeating('c');
    expect(notice.mock.calls.flat()).toEqual(['a', 'b', 'c', 'c']);
  });
});
