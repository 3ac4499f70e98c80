import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { settled, submit } from '../../src/ingest/submit.js';
import { OcrThread } from '../../src/worker/ocr-thread.js';
import { startWorker } from '../../src/worker/worker.js';
import { runCommand } from '../support/command.js';
import { describeDeployments } from '../support/deployments.js';
import { eventually } from '../support/ingestion.js';
import { openLibrary } from '../support/library.js';
import { fixture, hatching, photograph, scannedPage } from '../support/scans.js';
import { scratchFolder } from '../support/scratch.js';

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return folder;
}

describeDeployments('the read job', (deployment) => {
  it('holds up no other document, and is resumed by the next worker', async () => {
    const collection = deployment.store.collection('scans');
    const put = (id, input) => submit(deployment, 'scans', { id, ...input }, { lexicalOnly: true });
    const start = (queue) =>
      startWorker({ ...deployment, queue, settings: { ...deployment.settings, concurrency: 1 } });
    // This worker takes no read job, as if a long scan kept it busy.
    const busy = Object.create(null);
    for (const name of ['add', 'schedule', 'stats', 'consume'])
      busy[name] = (...given) => deployment.queue[name](...given);
    busy.consume = (kind, ...rest) => (kind === 'read' ? { stop() {} } : deployment.queue.consume(kind, ...rest));
    const first = await start(busy);
    await put('scan', { file: { name: 'scan.png', bytes: await scannedPage().png().toBuffer() } });
    await put('typed', { document: { text: 'Rent is due.' } });
    expect((await settled(collection, 'typed')).state).toBe('ready');
    const waiting = { queued: 1, read: 1, lexical: 0, queuedBytes: 0 };
    await eventually(async () => expect(await collection.documents.tally()).toMatchObject(waiting));
    await first.stop();
    const second = await start(deployment.queue);
    expect(await settled(collection, 'scan')).toMatchObject({ state: 'ready', manifest: { ocr: true, words: 29 } });
    expect(await collection.documents.tally()).toMatchObject({ queued: 0, read: 0 });
    await second.stop();
  });
});

it('gives up a page that takes too long, and reads the next', async () => {
  const { data: pixels, info } = await scannedPage().toColourspace('b-w').raw().toBuffer({ resolveWithObject: true });
  const thread = new OcrThread();
  expect(await thread.recognise({ pixels, ...info }, 'eng', 0.001)).toEqual({
    problem: expect.stringMatching(/--ocr-seconds/),
  });
  expect((await thread.recognise({ pixels, ...info }, 'eng', 100)).paragraphs.flat()).toHaveLength(3);
  await thread.stop();
});

it('marks documents and passages, and skips the pictures of a folder that have no text', async () => {
  const folder = folderWith({
    'scans.pdf': fixture('scans.pdf'),
    'typed.txt': 'Rent is due.',
    'photo.jpg': await photograph().toBuffer(),
    'icon.png': await photograph(32).png().toBuffer(),
    'hatching.png': await hatching().toBuffer(),
    'broken.gif': 'GIF89a',
  });
  const collection = (await openLibrary()).collection('archive');
  const skipped = { jpg: 1, png: 2, gif: 1 };
  expect(await collection.ingest([folder], { lexicalOnly: true })).toMatchObject({ created: 2, failed: 0, skipped });
  const { documents } = await collection.list();
  expect(documents.map(({ id, ocr }) => [id, ocr])).toEqual([
    ['scans.pdf', true],
    ['typed.txt', undefined],
  ]);
  const { passages } = await collection.passages({ query: 'chimney', document: 'scans.pdf' });
  expect(passages[0]).toMatchObject({ page: 5, ocr: true });
  expect((await collection.passages({ query: 'rent', document: 'typed.txt' })).passages[0].ocr).toBeUndefined();
  const again = await collection.ingest([folder], { lexicalOnly: true });
  expect(again).toMatchObject({ created: 0, unchanged: 2, failed: 0, skipped });
  const named = await collection.ingest([join(folder, 'photo.jpg')], { lexicalOnly: true });
  expect(named.failures).toMatchObject([{ id: 'photo.jpg', error: { code: 'unreadable_file' } }]);
});

it('names what is left out in the report and the status', async () => {
  const folder = folderWith({ 'scans.pdf': fixture('scans.pdf') });
  const data = ['--data', scratchFolder()];
  const line = 'scans.pdf: left out pages 2 to 5. It is a scan, and OCR is off.';
  const ingest = (...flags) => runCommand(['ingest', folder, '--lexical-only', ...flags, ...data]);
  expect(await ingest('--ocr', 'off')).toMatchObject({ status: 0, stdout: expect.stringContaining(line) });
  expect((await runCommand(['status', ...data])).stdout).toContain(line);
  expect((await ingest('--ocr-language', 'xyz')).stderr).toContain('npm install @tesseract.js-data/xyz');
  // Turning OCR on reads the file again. Turning it off afterwards loses nothing.
  expect((await ingest()).stdout).toBe('Documents: 1 updated.\n');
  expect((await ingest('--ocr', 'off')).stdout).toBe('Documents: 1 unchanged.\n');
  expect((await ingest('--ocr-language', 'eng')).stdout).toBe('Documents: 1 updated.\n');
  expect((await ingest()).stdout).toBe('Documents: 1 unchanged.\n');
});
