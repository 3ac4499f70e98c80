import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect } from '../../src/infra/embedded/database.js';
import { dataFileIn } from '../../src/infra/embedded/folder.js';
import { SqliteBackend } from '../../src/infra/embedded/sqlite-backend.js';
import { open } from '../../src/server/library.js';
import { runCommand } from '../support/command.js';
import { filesHolding } from '../support/data-folder.js';
import { eventually } from '../support/ingestion.js';
import { scratchFolder } from '../support/scratch.js';

async function backendOn(data) {
  const backend = await SqliteBackend.open(data);
  onTestFinished(() => backend.close());
  return backend;
}

describe('a shared data folder', () => {
  function start(...args) {
    const child = spawn(process.execPath, ['--import', 'tsx', 'test/infra/open-while-writing.ts', ...args], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const done = [];
    createInterface(child.stdout).on('line', (line) => done.push(line));
    return { child, done, closed: once(child, 'close') };
  }

  it('loses no acknowledged write while other processes write, open and close it, and are killed', async () => {
    const data = join(scratchFolder(), 'new');
    const writers = { a: start('write', data, 'a'), b: start('write', data, 'b') };
    const all = [writers.a, writers.b, start('open', data)];
    await eventually(() => expect(writers.a.done.length).toBeGreaterThan(0));
    const due = all.map(({ done }, n) => done.length + [1500, 1500, 300][n]);
    await eventually(() =>
      expect(all.every(({ done, child }, n) => done.length > due[n] || child.exitCode)).toBe(true),
    );
    for (const { child } of all) child.kill('SIGKILL');
    for (const { closed } of all) expect(await closed).toEqual([null, 'SIGKILL']);

    const backend = await backendOn(data);
    for (const [name, { done }] of Object.entries(writers)) {
      const stored = new Set(await backend.scan('s', name, { limit: 1e9 }));
      expect(done.filter((n) => !stored.has(n))).toEqual([]);
      expect((await backend.counters('s'))[name]).toBe(stored.size);
    }
    expect(statSync(data).mode & 0o777).toBe(0o700);
  });

  it('keeps its locks when it is closed, copied and opened again by one process', async () => {
    const data = scratchFolder();
    const earlier = await backendOn(data);
    await earlier.commit('s', { increment: { n: 1 } });
    await earlier.close();
    cpSync(data, scratchFolder(), { recursive: true });
    const backend = await backendOn(data);
    await backend.commit('s', { increment: { n: 1 } });
    // A process that takes itself for the last one deletes the log.
    expect((await runCommand(['status', '--data', data])).stderr).not.toMatch(/damaged/);
    await backend.commit('_store', { set: [['format', Buffer.from('99')]] });
    expect((await runCommand(['status', '--data', data])).stderr).toMatch(/format 99/);
  });

  it('is read while a write waits for the lock, and closing waits for that write', async () => {
    const data = scratchFolder();
    const backend = await backendOn(data);
    await backend.commit('s', { increment: { n: 1 } });
    const other = connect(dataFileIn(data), 0);
    other.exec('BEGIN IMMEDIATE');
    const write = backend.commit('s', { increment: { n: 1 } });
    await new Promise((resume) => setTimeout(resume, 50));
    expect(await backend.counters('s')).toEqual({ n: 1 });
    const closed = backend.close();
    other.close();
    await closed;
    expect(await write).toBe(true);
    expect(await (await backendOn(data)).counters('s')).toEqual({ n: 2 });
  });
});

it('gives back the room of deleted values when it is closed', async () => {
  const data = scratchFolder();
  const backend = await SqliteBackend.open(data);
  const kept = new Uint8Array(3000).fill(1);
  await backend.commit('shard', {
    set: [
      ['input', new Uint8Array(1e6)],
      ['kept', kept],
    ],
  });
  await backend.commit('shard', { delete: ['input'] });
  await backend.close();
  expect(statSync(dataFileIn(data)).size).toBeLessThan(20_000);
  expect(await (await backendOn(data)).get('shard', 'kept')).toEqual(kept);
});

it('names a data file that is cut short or overwritten, and leaves it as it is', async () => {
  const data = scratchFolder();
  const file = dataFileIn(data);
  await runCommand(['ingest', 'samples/lease.md', '--lexical-only', '--data', data]);
  const { size: whole } = statSync(file);
  const refusal = { status: 2, stderr: expect.stringMatching(/data\.sqlite is cut short or damaged.*Restore it/) };
  for (const size of [whole - 1, whole - 4096, 2 * 4096 + 100, 4096, 100, 0]) {
    truncateSync(file, size);
    expect(await runCommand(['status', '--data', data])).toMatchObject(refusal);
    expect(statSync(file).size).toBe(size);
  }
  writeFileSync(file, Buffer.alloc(whole, 0x55));
  expect(await runCommand(['status', '--data', data])).toMatchObject(refusal);
});

it('leaves no trace of erased searches in any file, while another process has the folder open', async () => {
  const data = scratchFolder();
  const docqac = await open({ data });
  onTestFinished(() => docqac.close());
  const collection = docqac.collection();
  // Enough for rows to move between pages.
  for (let round = 0; round < 10; round++) {
    const searches = Array.from({ length: 30 }, (_, n) => [
      { user: 'ann', query: `zygomatic fracture r${round} n${n}` },
      { user: 'bob', query: `parking permit r${round} n${n}` },
    ]);
    await Promise.all(searches.flat().map((search) => collection.logSearch(search)));
  }
  expect(filesHolding(data, 'zygomatic')).not.toEqual([]);
  expect(await runCommand(['queries', 'erase', 'ann', '--data', data])).toMatchObject({
    status: 0,
    stdout: 'Erased 300 searches.\n',
  });
  expect(filesHolding(data, 'zygomatic')).toEqual([]);
  expect(await collection.eraseUser('bob')).toBe(300);
  expect(filesHolding(data, 'parking')).toEqual([]);
});
