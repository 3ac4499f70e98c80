import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { DocqacError } from '../../src/core/errors.js';
import { SILENT } from '../../src/core/progress.js';
import { GUIDED_DRAFTS } from '../../src/decoder/guided/decoding.js';
import { instantCandidates } from '../../src/decoder/instant/candidates.js';
import { encodeContent } from '../../src/index/content.js';
import { PositionalIndex } from '../../src/index/positional-index.js';
import { Trie } from '../../src/index/trie.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { compileLexical } from '../../src/ingest/stages/lexical-stage.js';
import { InferencePool } from '../../src/search/inference/pool.js';
import { hashOf } from '../../src/store/packing.js';
import { scratchFolder } from '../support/scratch.js';

const LEASE = readFileSync('samples/lease.md', 'utf8');
const PATIENT = { deadlineMs: 600_000 };
const eventually = (check) => vi.waitFor(check, { timeout: 100_000, interval: 50 });

/** Makes the request for any prefix in a document. */
function keystrokesIn(text) {
  const { description, blobs: compiled } = compileLexical({ id: 'lease', text });
  const blobs = { ...compiled, content: encodeContent({ id: 'lease', text }) };
  const hashes = Object.fromEntries(Object.entries(blobs).map(([name, bytes]) => [name, hashOf(bytes)]));
  const document = {
    id: 'lease',
    manifest: { ...description, blobs: hashes, models: {} },
    blob: vi.fn(async (name) => blobs[name]),
  };
  const { language } = description;
  const tries = {
    content: new Trie(blobs.trie),
    positions: new PositionalIndex(blobs.concordance),
    language,
    isProtected: false,
  };
  return (prefix) => {
    const candidates = instantCandidates(prefix, tries, { limit: GUIDED_DRAFTS, typos: true });
    return { prefix, size: 10, candidates, document, related: [], tries };
  };
}

const lease = keystrokesIn(LEASE);
const open = (options = {}, reporter = SILENT) =>
  new InferencePool(resolveSettings({ data: scratchFolder(), ...options }), reporter);

/** Resolves once a process has stayed asleep for a while. */
function isIdle(pid) {
  let asleep = 0;
  return eventually(() => {
    const state = execFileSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' });
    asleep = /^[SI]/.test(state) ? asleep + 1 : 0;
    expect(asleep).toBeGreaterThan(8);
  });
}

/** Stops the clock. The event loop seems to be busy for the `utilization` that the result holds. */
function fakeClock() {
  const loop = { utilization: 0 };
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const spy = vi.spyOn(performance, 'eventLoopUtilization').mockImplementation(() => loop);
  onTestFinished(() => {
    spy.mockRestore();
    vi.useRealTimers();
  });
  return loop;
}

/** How many of a burst of hopeless requests are admitted. None is queued. */
async function admittedOf(pool, count) {
  const request = lease('re');
  const admitted = Array.from({ length: count }, () => pool.admit(request, { deadlineMs: 1 })).filter(Boolean);
  await setImmediate();
  return admitted.length;
}

const scoresOf = (candidates) => new Map(candidates.map(({ key, score }) => [key, score]));

describe('an inference pool', () => {
  const notice = vi.fn();
  const pool = open({ inferenceProcesses: 1 }, { ...SILENT, notice });
  beforeAll(() => pool.ready());
  afterAll(() => pool.close());

  it('lets the model rescore the tries’ candidates, and fetches each blob once', async () => {
    const request = lease('ind');
    const before = pool.counters;
    const guided = scoresOf(await pool.complete(request));
    expect([...guided.keys()]).toEqual(expect.arrayContaining(request.candidates.map(({ key }) => key)));
    expect(guided).not.toEqual(scoresOf(request.candidates));
    expect(pool.counters.passes).toBeGreaterThan(before.passes);
    await pool.complete(lease('security d'));
    const fetched = request.document.blob.mock.calls.flat();
    expect(fetched).toEqual([...new Set(fetched)]);
  });

  it('encodes on an empty prefix, so that the first word needs no encoding', async () => {
    const other = keystrokesIn(`# Shop lease\n\n${LEASE}`);
    const before = pool.counters.encodings;
    expect(await pool.complete(other(''), PATIENT)).toEqual(other('').candidates);
    await eventually(() => expect(pool.counters.encodings).toBeGreaterThan(before));
    const warmed = pool.counters.encodings;
    await pool.complete(other('r'));
    expect(pool.counters.encodings).toBe(warmed);
  });

  it('prepares the end of a word while its reader types', async () => {
    const encodingsFor = async (keystrokes, options) => {
      await pool.complete(keystrokes('securi'), options);
      // The look-ahead's work is counted with the next job's.
      await isIdle(pool.pids[0]);
      await pool.complete(keystrokes('securi'));
      const { encodings, passes } = pool.counters;
      await pool.complete(keystrokes('security '));
      return { encodings: pool.counters.encodings - encodings, passes: pool.counters.passes - passes };
    };
    const edition = (name) => keystrokesIn(LEASE.replaceAll(/security/gi, `${name} $&`));
    expect((await encodingsFor(edition('first'), {})).encodings, 'not without a deadline').toBeGreaterThan(0);
    expect(await encodingsFor(edition('second'), PATIENT)).toEqual({ encodings: 0, passes: 0 });
  });

  it('drops abandoned keystrokes that are still waiting', async () => {
    const typist = new AbortController();
    const answers = ['t', 'te', 'ten', 'tena', 'tenan'].map((prefix) =>
      pool.complete(lease(prefix), { ...PATIENT, signal: typist.signal }),
    );
    typist.abort();
    expect((await Promise.all(answers)).slice(2)).toEqual([undefined, undefined, undefined]);
    expect(pool.counters.fallbacks.abandoned).toBe(3);
  });

  it('gives up at the deadline, and turns away what it cannot serve in time', async () => {
    process.kill(pool.pids[0], 'SIGSTOP');
    const answers = await Promise.all(
      Array.from({ length: 500 }, () => pool.complete(lease('re'), { deadlineMs: 50 })),
    );
    process.kill(pool.pids[0], 'SIGCONT');
    expect(new Set(answers)).toEqual(new Set([undefined]));
    const { late, overloaded } = pool.counters.fallbacks;
    expect(late).toBeGreaterThan(0);
    expect(overloaded).toBeGreaterThan(450);
  });

  it('passes on the store’s own error', async () => {
    const request = keystrokesIn(`${LEASE} Amended.`)('re');
    const gone = new DocqacError('unavailable', 'replaced');
    request.document.blob.mockRejectedValue(gone);
    await expect(pool.complete(request)).rejects.toBe(gone);
  });

  it('gives instant answers while a dead process is replaced, then the same answer as from a warm one', async () => {
    for (const prefix of ['notice of', 'notice of ']) await pool.complete(lease(prefix));
    const warm = scoresOf(await pool.complete(lease('notice of t')));
    process.kill(pool.pids[0], 'SIGKILL');
    expect(await pool.complete(lease('ind'), PATIENT)).toBeUndefined();
    await eventually(() => expect(pool.counters).toMatchObject({ deaths: 1, processes: 1 }));
    expect(notice).toHaveBeenCalledWith(expect.stringContaining('SIGKILL'));
    const cold = scoresOf(await pool.complete(lease('notice of t')));
    for (const [key, score] of warm) expect(cold.get(key)).toBeCloseTo(score, 0);
  });
});

it('starts another process under load, and keeps a document to one of them', async () => {
  const pool = open({ inferenceProcesses: 2 });
  await Promise.all(['a', 'b', 'c', 'd', 'e'].map((prefix) => pool.complete(lease(prefix))));
  await eventually(() => expect(pool.counters.processes).toBe(2));
  await pool.complete(lease('r'));
  const { encodings } = pool.counters;
  for (const prefix of ['f', 'g', 'h', 'i', 'l', 'm', 'n', 'p']) await pool.complete(lease(prefix));
  expect(pool.counters.encodings).toBe(encodings);
  await pool.close();
  expect(pool.pids).toEqual([]);
});

it('lets twenty requests wait whatever they cost, except during an overload', async () => {
  fakeClock();
  const pool = open({ inferenceProcesses: 1 });
  onTestFinished(() => pool.close());
  await pool.ready();
  process.kill(pool.pids[0], 'SIGSTOP');
  expect(await admittedOf(pool, 30)).toBe(20);
  const late = pool.complete(lease('re'), { deadlineMs: 1 });
  vi.advanceTimersByTime(1);
  expect(await late).toBeUndefined();
  expect(await admittedOf(pool, 30), 'those that were never queued, or are late, do not count').toBe(20);

  await admittedOf(pool, 200);
  vi.advanceTimersByTime(1999);
  expect(await admittedOf(pool, 30)).toBe(0);
  vi.advanceTimersByTime(1);
  expect(await admittedOf(pool, 30)).toBe(20);
});

it('has room under overload for a reader whom it is serving, when it has none for a new document', async () => {
  fakeClock();
  const pool = open({ inferenceProcesses: 1 });
  onTestFinished(() => pool.close());
  await pool.ready();
  // Nothing has been timed yet, so a new document counts as 40 ms, new chunks as 20 and any other keystroke as 5.
  process.kill(pool.pids[0], 'SIGSTOP');
  void pool.complete(lease('se'), PATIENT);
  await admittedOf(pool, 200);
  const admits = async (request, deadlineMs) => {
    await setImmediate();
    return pool.admit(request, { deadlineMs }) !== false;
  };
  const other = keystrokesIn(`# Shop lease\n\n${LEASE}`)('se');
  for (const [request, leastMs] of [
    [lease('sec'), 63],
    [lease('the se'), 63],
    [lease('security d'), 100],
    [other, 150],
  ]) {
    expect([await admits(request, leastMs - 1), await admits(request, leastMs)]).toEqual([false, true]);
  }
});

it('admits nothing while an overload saturates the server’s own thread', async () => {
  const loop = fakeClock();
  const pool = open({ inferenceProcesses: 1 });
  onTestFinished(() => pool.close());
  await pool.ready();
  const admittedAfterFlood = async (utilization) => {
    loop.utilization = utilization;
    await admittedOf(pool, 200);
    return admittedOf(pool, 1);
  };
  loop.utilization = 1;
  expect(await admittedOf(pool, 1), 'a busy thread alone is no overload').toBe(1);
  expect(await admittedAfterFlood(0.86)).toBe(0);
  expect(await admittedAfterFlood(0.85)).toBe(1);
  expect(await admittedAfterFlood(1)).toBe(0);
  expect(await pool.complete(lease('re')), 'one who has no deadline still waits').toBeDefined();
  vi.advanceTimersByTime(2000);
  expect(await admittedOf(pool, 1)).toBe(1);
});

it('lowers the model’s priority under overload, and starts afresh once that is over', async () => {
  fakeClock();
  const pool = open({ inferenceProcesses: 1 });
  onTestFinished(() => pool.close());
  await pool.complete(lease('re'));
  const [pid] = pool.pids;
  expect(getPriority(pid)).toBe(getPriority());

  const refuse = async (count) => {
    vi.advanceTimersByTime(2000);
    expect(await admittedOf(pool, 20 + count)).toBe(20);
  };
  await refuse(99);
  await refuse(99);
  expect(getPriority(pid)).toBe(getPriority());
  await refuse(100);
  const threads = process.platform === 'linux' ? readdirSync(`/proc/${pid}/task`).map(Number) : [pid];
  for (const thread of threads) expect(getPriority(thread)).toBe(19);
  vi.advanceTimersByTime(4 * 60_000);
  await refuse(100);
  vi.advanceTimersByTime(4 * 60_000);
  expect(pool.pids).toEqual([pid]);
  vi.advanceTimersByTime(60_000);
  vi.useRealTimers();

  expect(await pool.complete(lease('re'))).toBeDefined();
  expect(pool.pids).not.toContain(pid);
  expect(getPriority(pool.pids[0])).toBe(getPriority());
  expect(pool.counters.deaths).toBe(0);
});

it('says why there is no model to one who waits, and lets others fall back', async () => {
  const pool = open({ model: join(scratchFolder(), 'missing') });
  await expect(pool.complete(lease('ind'))).rejects.toMatchObject({
    code: 'model_unavailable',
    message: expect.stringContaining('missing'),
  });
  expect(await pool.complete(lease('ind'), PATIENT)).toBeUndefined();
  await pool.close();
});
