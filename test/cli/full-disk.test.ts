import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runCommand } from '../support/command.js';
import { about, background, fileOf, numbered } from '../support/ingestion.js';
import { scratchFolder } from '../support/scratch.js';

const MIB = 2 ** 20;
const LEXICAL = ['--lexical-only', '--concurrency', '1'];
const NO_ROOM = /Cannot write to .*\((database or disk is full|disk I\/O error)\)\. Check its free space/;

const mount = (folder) => spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${MIB}`, 'tmpfs', folder]).status === 0;
const unmount = (folder) => spawnSync('umount', ['-l', folder]);
const trial = scratchFolder();
const canMount = mount(trial);
if (canMount) unmount(trial);

/** A real file system of one MiB. */
function smallDisk() {
  const disk = scratchFolder();
  mount(disk);
  onTestFinished(() => void unmount(disk));
  return {
    data: join(disk, 'data'),
    start: background,
    enlarge: () => execFileSync('mount', ['-o', `remount,size=${64 * MIB}`, disk]),
    fill: () => expect(() => appendFileSync(join(disk, 'filler'), Buffer.alloc(MIB))).toThrow('ENOSPC'),
    empty: () => rmSync(join(disk, 'filler')),
  };
}

/** Needs no privilege. */
function fileSizeLimit() {
  const limit = ({ child }, bytes) => execFileSync('prlimit', ['--pid', `${child.pid}`, `--fsize=${bytes}:`]);
  return {
    data: scratchFolder(),
    start(args, options) {
      const command = background(args, options);
      limit(command, MIB / 2);
      return command;
    },
    enlarge: (command) => command && limit(command, 'unlimited'),
  };
}

const DISKS = [
  ['a full disk', smallDisk, canMount],
  ['a limit on file size', fileSizeLimit, spawnSync('prlimit').status === 0],
] as const;

for (const [name, makeDisk, isAvailable] of DISKS) {
  describe.runIf(isAvailable)(name, () => {
    const long = Array.from({ length: 12_000 }, (_, n) => about(`part${n} valve`)).join('\n\n');

    it.each([
      ['many documents', numbered(600)],
      ['a document that fits but whose index does not', [{ id: 'long', text: long }]],
    ])('ends an ingest of %s with the cause, and the next one completes it', async (_, records) => {
      const { data, start, enlarge } = makeDisk();
      const command = ['ingest', fileOf(records), '--data', data, ...LEXICAL];
      const { status, stderr } = await start(command).finished;
      expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(NO_ROOM) });
      expect(stderr).not.toMatch(/^\s+at /m);
      enlarge(undefined);
      expect((await runCommand(command)).status).toBe(0);
    });

    it('leaves a server answering reads, and taking writes once there is room', async () => {
      const { data, start, enlarge } = makeDisk();
      await runCommand(['ingest', 'samples/lease.md', '--data', data, ...LEXICAL]);
      const env = { HF_HUB_OFFLINE: '1', DOCQAC_MODELS: scratchFolder() };
      const server = start(['serve', '--json', '--port', '0', '--data', data, '--concurrency', '1'], { env });
      await once(server.child.stdout, 'data');
      const url = `${JSON.parse(server.output.stdout).url}/v1/default`;
      const put = (n, text = about(`gadget${n} valve`), query = '') =>
        fetch(`${url}/documents/d${n}${query}`, {
          method: 'PUT',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ text }),
        });
      expect((await put('-long', long.slice(0, 900_000), '?wait=true')).status).toBe(503);
      let accepted = 0;
      let answer = await put(accepted);
      while (answer.status === 202) answer = await put(++accepted);
      expect([answer.status, await answer.text()]).toEqual([503, expect.stringContaining('free space')]);

      const suggestions = await fetch(`${url}/suggest?q=sec&document=lease.md&mode=instant`);
      expect(await suggestions.text()).toMatch(/security deposit/i);
      for (let n = 0; n < accepted; n++) expect((await fetch(`${url}/documents/d${n}`)).status).toBe(200);
      enlarge(server);
      expect((await put(accepted)).status).toBe(202);
    });
  });
}

describe.runIf(canMount)('a disk that something else has filled', () => {
  it('can be opened and read, and an erasure says that it is not complete', async () => {
    const { data, fill } = smallDisk();
    await runCommand(['ingest', 'samples/lease.md', '--data', data, ...LEXICAL]);
    fill();
    for (let run = 0; run < 2; run++) {
      const suggest = ['suggest', 'sec', '--document', 'lease.md', '--mode', 'instant', '--data', data];
      expect(await runCommand(suggest)).toMatchObject({ status: 0, stdout: expect.stringMatching(/security dep/i) });
    }
    expect(await runCommand(['queries', 'erase', 'ann', '--data', data])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/may still be in the data folder.*disk is full/),
    });
  });

  it('keeps an old data file whole until there is room to migrate it', async () => {
    const { data, fill, empty } = smallDisk();
    const old = gunzipSync(readFileSync('test/compatibility/fixtures/0.1.0/data.mdb.gz'));
    mkdirSync(data);
    writeFileSync(join(data, 'data.mdb'), old);
    fill();
    const status = () => runCommand(['status', '--data', data]);
    expect(await status()).toMatchObject({ status: 2, stderr: expect.stringMatching(/room for a second copy/) });
    expect(readFileSync(join(data, 'data.mdb')).equals(old)).toBe(true);
    empty();
    expect((await runCommand(['export', '--data', data])).stdout).toContain('pressure valve');
  });
});
