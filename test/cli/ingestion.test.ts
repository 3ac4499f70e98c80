import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Collection } from '../../src/api/collection.js';
import { Engine } from '../../src/api/engine.js';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { runCommand, startCommand } from '../support/command.js';
import { about, background, eventually, fileOf, folderWith, jsonl, numbered } from '../support/ingestion.js';
import { offered } from '../support/library.js';
import { mirrorRow } from '../support/mirrored-row.js';
import { describeUnlessMissing } from '../support/needs.js';
import { freePort, missingRedis, startRedis } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';

const inFolder =
  (data) =>
  (...args) =>
    runCommand([...args, '--data', data]);

async function withEngine(given, work) {
  const engine = await Engine.open(resolveSettings({ concurrency: 1, ...given }), SILENT);
  return work(new Collection(engine, 'default'), engine).finally(() => engine.close());
}

describe('status, retry and delete', () => {
  it('list each failure with its cause until it is dealt with', async () => {
    const docqac = inFolder(scratchFolder());
    const folder = folderWith({
      'good.txt': about('pump'),
      'empty.txt': '',
      'a.jsonl': `${jsonl(numbered(1))}{oops\n`,
    });
    const ingest = await docqac('ingest', folder, '--lexical-only');
    expect(ingest).toMatchObject({ status: 1, stdout: 'Documents: 2 added, 2 failed.\n' });
    expect(ingest.stderr).toMatch(/a\.jsonl, line 2: .*empty\.txt: The file is empty/s);
    expect((await docqac('status')).stdout).toMatch(
      /ready +2\nfailed +1\n.*empty\.txt: The file is empty.*a\.jsonl, line 2/s,
    );

    expect(await docqac('retry')).toMatchObject({ status: 1, stdout: 'Retried 1 document; 1 failed.\n' });
    folderWith({ 'empty.txt': about('valve') }, folder);
    expect(await docqac('retry')).toMatchObject({ status: 0, stdout: 'Retried 1 document.\n' });
    expect(await docqac('delete', 'empty.txt', 'unknown')).toMatchObject({
      status: 1,
      stdout: 'Deleted 1 document.\n',
    });
    await docqac(
      'ingest',
      folderWith({ 'a.jsonl': jsonl(numbered(1)) }, folder),
      '--lexical-only',
      '--exclude',
      'empty.*',
    );
    expect(JSON.parse((await docqac('status', '--json')).stdout)).toMatchObject({
      documents: { ready: 2, failed: 0 },
      failures: [],
    });
  });

  it('create no data folder, and neither does ingesting nothing', async () => {
    const data = join(scratchFolder(), 'absent');
    const statuses = [];
    for (const args of [['status'], ['retry'], ['delete', 'a'], ['export'], ['ingest', 'no-such-file']]) {
      statuses.push((await inFolder(data)(...args)).status);
    }
    expect([statuses, existsSync(data)]).toEqual([[0, 0, 1, 2, 1], false]);
  });
});

describe('an export', () => {
  const paged = {
    id: 'paged',
    title: 'Pumps',
    url: 'https://example.org/',
    summary: 'On pumps.',
    text: about('pump'),
    pages: [0, 28],
  };

  it('gives back the same documents, searches and blocklist, and keeps a private search private', async () => {
    const [first, second] = [scratchFolder(), scratchFolder()];
    const folder = folderWith({ 'a.txt': about('valve') });
    await withEngine({ data: first }, async (collection) => {
      await collection.put(paged, { lexicalOnly: true });
      await collection.ingest([folder], { lexicalOnly: true });
      await collection.blocklist({ add: ['owner'] });
      for (const user of ['ann', 'bob', 'cy'])
        await collection.logSearch({ query: 'pump checks', document: 'paged', user });
      for (const user of ['ann', 'bob']) await collection.logSearch({ query: 'pump zebra', document: 'paged', user });
    });
    const backup = join(scratchFolder(), 'backup.jsonl');
    await inFolder(first)('export', backup);
    expect(statSync(backup).mode & 0o077).toBe(0);
    expect(await inFolder(second)('ingest', backup, '--lexical-only')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('5 searches'),
    });
    expect((await inFolder(second)('queries', 'import', backup)).status).toBe(0);

    expect((await inFolder(second)('export')).stdout).toBe(readFileSync(backup, 'utf8'));
    await withEngine({ data: second }, async (collection) => {
      expect(await collection.get('paged')).toMatchObject(paged);
      expect(await offered(collection, 'pump ', 'paged')).toContain('pump checks');
      expect(await offered(collection, 'pump z', 'paged')).not.toContain('pump zebra');
      expect(await collection.ingest([folder], { lexicalOnly: true })).toMatchObject({ unchanged: 1, failed: 0 });
    });
  });

  it('of a protected collection stays protected, or is refused', async () => {
    const data = scratchFolder();
    await withEngine({ data }, async (collection, engine) => {
      await mirrorRow(engine, 'default', { index: 'hr', id: 'pay', source: { body: about('salary band') } });
      for (const user of ['ann', 'bob', 'cy'])
        await collection.logSearch({ query: 'salary band', document: 'pay', user });
    });
    const { stdout } = await inFolder(data)('export');
    const folder = folderWith({ 'whole.jsonl': stdout, 'headless.jsonl': stdout.slice(stdout.indexOf('\n') + 1) });
    const whole = join(folder, 'whole.jsonl');

    const restored = inFolder(scratchFolder());
    await restored('ingest', whole, '--lexical-only');
    await restored('queries', 'import', whole);
    expect((await restored('export')).stdout).toBe(stdout);

    const open = inFolder(scratchFolder());
    for (const args of [
      ['ingest', join(folder, 'headless.jsonl')],
      ['ingest', folder],
      ['queries', 'import', whole],
    ]) {
      expect(await open(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining('protected') });
    }
    await open('ingest', fileOf(numbered(1)), '--lexical-only');
    expect((await open('ingest', whole, '--force')).status).toBe(1);
    expect((await open('export')).stdout).not.toMatch(/salary|cluster/);
  });
});

describeUnlessMissing(missingRedis, 'the shared deployment', () => {
  it('can be moved to a data folder through a pipe, with what no worker has read yet', async () => {
    const { url } = await startRedis();
    const folder = folderWith({ 'a.md': about('pump'), 'b.jsonl': jsonl(numbered(1)) });
    const stored = await runCommand(['ingest', folder, '--no-wait', '--redis', url]);
    expect(stored).toMatchObject({ status: 0, stderr: expect.stringContaining('No worker is running') });
    expect((await runCommand(['status', '--redis', url])).stdout).toMatch(/queued +2 .*workers +0/s);

    const data = scratchFolder();
    const ingest = startCommand(['ingest', '-', '--lexical-only', '--data', data]);
    ingest.child.stdin.end((await runCommand(['export', '--redis', url])).stdout);
    expect(await ingest.finished).toMatchObject({ status: 0, stdout: 'Documents: 2 added.\n' });
    await withEngine({ data }, async (collection) => expect((await collection.get('a.md')).text).toBe(about('pump')));
  });

  it("shows one process's edits and deletes to another", async () => {
    const { url: redis } = await startRedis();
    background(['worker', '--redis', redis, '--concurrency', '1']);
    await withEngine({ redis }, (writer) =>
      withEngine({ redis }, async (reader) => {
        for (const topic of ['pump', 'pulley']) {
          await writer.put({ id: 'a', text: about(topic) }, { lexicalOnly: true });
          for (const scope of ['a', undefined])
            await eventually(async () => expect((await offered(reader, 'pu', scope))[0]).toBe(topic));
        }
        await writer.delete('a');
        await eventually(async () => expect(await offered(reader, 'pu')).toEqual([]));
      }),
    );
  });

  it.each(['README.md', 'docs/guides/redis.md'])('runs from the lines in %s', async (page) => {
    const [, lines] = readFileSync(page, 'utf8').match(/```sh\n(redis-server[^`]*)```/);
    // Only the port and the way to the command differ from what a reader runs.
    const port = await freePort();
    const script = lines
      .replace('redis-server', `redis-server --bind 127.0.0.1 --port ${port}`)
      .replaceAll('6379', port)
      .replaceAll(
        /(npx |npm start -- )docqac|npm start( -s)? --|(?<=^|\s)docqac(?= )/gm,
        `node ${resolve('dist/cli.js')}`,
      );
    const cwd = scratchFolder();
    symlinkSync(resolve('samples'), join(cwd, 'samples'));
    writeFileSync(join(cwd, 'lines.sh'), `trap 'kill $(jobs -p)' EXIT\n${script}`);
    const shell = spawn('bash', ['-e', 'lines.sh'], { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
    const [output, [status]] = await Promise.all([shell.stdout.toArray(), once(shell, 'close')]);
    expect([status, output.join('')]).toEqual([0, expect.stringMatching(/1 added.*indemn/is)]);
  });
});
