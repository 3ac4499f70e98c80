import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { signToken } from '../../src/access/tokens.js';
import { scratchFolder } from '../support/scratch.js';
import { axeViolations, describeInBrowser, eventually } from './browser.js';
import { signedIn, textOf } from './reading.js';
import { ADMIN_KEY, SIGNING_KEY, startDocqac } from './servers.js';

const BROKEN = '%PDF-1.7 and no more';

const choose = (page, files) =>
  page
    .locator('[type=file]')
    .setInputFiles(
      Object.entries(files).map(([name, text]) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })),
    );

/** A drop as the operating system makes it, which alone can carry a folder. */
async function drop(page, path) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: 600, y: 400, data });
  }
}

function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(folder, name, '..'), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

describeInBrowser('managing documents', (openPage) => {
  let docqac;
  beforeAll(async () => {
    docqac = await startDocqac(['--signing-key', SIGNING_KEY], { adminKey: ADMIN_KEY });
    const note = (n) => ({ id: `note-${n + 10}`, title: n % 2 ? 'Café menu' : 'Rota', text: `Note number ${n}.` });
    await Promise.all(Array.from({ length: 22 }, (_, n) => docqac.put('many', note(n))));
    const headers = { authorization: `Bearer ${ADMIN_KEY}` };
    await fetch(`${docqac.url}/v1/many/documents/broken.pdf?wait=true`, { method: 'PUT', headers, body: BROKEN });
  });
  afterAll(() => docqac?.stop());

  const visit = (name, key?) =>
    openPage(`${docqac.url}/?collection=${name}&view=all`, { before: (page) => signedIn(page, key) });
  const tokenFor = (documents) => signToken({ sub: 'ada', collection: 'many', documents }, SIGNING_KEY);
  const total = (page) => textOf(page, '.list-controls [role=status]');
  const summary = (page) => textOf(page, '.uploads [role=status]');
  const indexed = (path) =>
    expect
      .poll(async () => (await docqac.send('GET', path)).state, { timeout: 100_000, interval: 250 })
      .toMatch(/^(?!queued)/);
  const stored = async (path) => (await docqac.send('GET', path)).text;

  it('finds documents by name and state, with their total, and keeps that through a reload', async () => {
    const page = await visit('many');
    await eventually(total(page)).toEqual(['23 documents']);
    await page.getByLabel('Find by name').fill('cafe E-3');
    await eventually(total(page)).toEqual(['1 document']);
    await page.reload();
    await eventually(textOf(page, '.documents p bdi')).toEqual(['note-31']);
    await page.getByLabel('Find by name').fill('');
    await page.getByLabel('State').selectOption('Failed');
    await eventually(textOf(page, '.documents a')).toEqual(['broken.pdf']);
    expect(await page.getByRole('button', { name: /Retry/ }).count()).toBe(0);
    expect(await axeViolations(page)).toEqual([]);
  });

  it('pages through a narrowed list with no gap', async () => {
    const found = [];
    let after = '';
    do {
      const page = await docqac.send('GET', `many/documents?name=menu&size=4&total=true&after=${after}`);
      expect(page.total).toBe(11);
      found.push(...page.documents.map(({ id }) => id));
      after = page.next;
    } while (after);
    expect(found).toEqual(Array.from({ length: 11 }, (_, n) => `note-${11 + 2 * n}`));
  });

  it("tells a restricted reader nothing of others' documents, and lets them change none", async () => {
    const headers = { authorization: `Bearer ${await tokenFor(['note-10', 'note-11', 'absent'])}` };
    const list = async (query) =>
      (await fetch(`${docqac.url}/v1/many/documents?total=true&${query}`, { headers })).json();
    expect((await list('')).total).toBe(2);
    expect(await list('name=menu')).toEqual({ documents: [expect.objectContaining({ id: 'note-11' })], total: 1 });
    for (const query of ['state=failed', 'name=note-12'])
      expect(await list(query)).toEqual({ documents: [], total: 0 });
    const retry = {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: '{"id":"note-10"}',
    };
    expect((await fetch(`${docqac.url}/v1/many/retry`, retry)).status).toBe(403);
  });

  it('retries a stage that failed, and says so where the input is gone', async () => {
    const page = await visit('many');
    const answered = page.waitForResponse(/\/retry$/);
    await page.getByRole('button', { name: 'Retry note-10' }).click();
    const answer = await (await answered).json();
    expect(answer).toMatchObject({ id: 'note-10', state: 'suggestible' });
    expect((await docqac.send('POST', 'many/retry', { id: 'broken.pdf' })).error.message).toMatch(/Add it again/);
    expect((await docqac.send('POST', 'many/retry', { id: 'absent' })).error.code).toBe('not_found');
  });

  it('removes a document once that is confirmed, and keeps the focus in the list', async () => {
    await Promise.all(['a', 'b'].map((id) => docqac.put('removed', { id, text: `Note ${id}.` })));
    const page = await visit('removed');
    for (const [answer, left] of [
      ['dismiss', ['a', 'b']],
      ['accept', ['b']],
    ]) {
      page.once('dialog', (dialog) => dialog[answer]());
      await page.getByRole('button', { name: 'Remove a' }).click();
      await eventually(textOf(page, '.documents a')).toEqual(left);
    }
    expect(await page.evaluate('document.activeElement.textContent')).toBe('b');
  });

  it('keeps the focus on a row whose state changes', async () => {
    let row = { id: 'a', state: 'queued' };
    const answer = (route) => route.fulfill({ json: { documents: [row], total: 1 } });
    const before = (page) => Promise.all([signedIn(page), page.route(/\/documents\?/, answer)]);
    const page = await openPage(`${docqac.url}/?view=all`, { before });
    await page.locator('.documents a').focus();
    row = { id: 'a', state: 'ready', title: 'Agenda' };
    await eventually(() => page.evaluate('document.activeElement.textContent')).toBe('Agenda');
  });

  it('reports a failed replacement as failed, asks again before the next, and links to the new text', async () => {
    await docqac.put('replaced', { id: 'note.txt', text: 'The old text.' });
    const page = await visit('replaced');
    for (const [text, outcome, kept] of [
      [BROKEN, '1 failed', 'The old text.'],
      ['The new text.', '1 added', 'The new text.'],
    ]) {
      await choose(page, { 'note.txt': text });
      await eventually(summary(page)).toEqual(['1 already here']);
      expect(await stored('replaced/documents/note.txt')).toBe('The old text.');
      await page.getByRole('button', { name: 'Replace note.txt' }).click();
      await page.locator('progress').waitFor({ state: 'hidden' });
      await indexed('replaced/documents/note.txt');
      await eventually(summary(page)).toEqual([outcome]);
      expect(await stored('replaced/documents/note.txt')).toBe(kept);
    }
    await page.locator('.uploads a').click();
    await page.getByText('The new text.').waitFor();
  });

  it('takes a folder as the command does, with its files of records', async () => {
    const page = await visit('folder');
    await page.locator('.drop-zone').waitFor();
    const files = {
      'hr/leave.md': 'Leave is 30 days.',
      '.git/notes.txt': 'Hidden.',
      'tool.exe': 'MZ',
      'package.json': '{"name": "x"}',
      'rows.csv': 'id,text\nr1,The first row.\nr2,The second row.\n',
      'rows.jsonl': '{"id": "j1", "text": "A line."}\n{"id": "j2"}\n',
    };
    await drop(page, folderOf(files));
    await eventually(summary(page)).toEqual(['2 added, 1 failed, 2 skipped for their type']);
    expect(await page.locator('.uploads .problem').textContent()).toMatch(/1 document stored.*line 2.*"text"/);
    const { documents } = await docqac.send('GET', 'folder/documents');
    expect(documents.map(({ id }) => id)).toEqual(['hr/leave.md', 'j1', 'r1', 'r2']);

    await choose(page, { 'rows.csv': 'id,text\nr1,A changed row.\nr2,The second row.\n' });
    await page.getByText('1 other would replace a different text').waitFor();
    await page.getByRole('button', { name: 'Replace rows.csv' }).click();
    await eventually(() => stored('folder/documents/r1')).toBe('A changed row.');
  });

  it('shows progress, holds on to the page while files are unsent, and cancels', async () => {
    const page = await visit('stalled');
    await page.route(/documents\/b\.txt$/, () => {});
    await choose(page, { 'a.txt': 'First.', 'b.txt': 'Second.', 'c.txt': 'Third.' });
    await indexed('stalled/documents/a.txt');
    await eventually(summary(page)).toEqual(['Sending 2 of 3, 1 added']);
    expect(await axeViolations(page)).toEqual([]);
    await Promise.all([page.waitForEvent('popup'), page.locator('.uploads a').click()]);
    const warned = page.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.type()));
    await page.evaluate('setTimeout(() => location.reload())');
    expect(await warned).toBe('beforeunload');
    await page.getByRole('button', { name: 'Cancel' }).click();
    await eventually(summary(page)).toEqual(['1 added, 2 cancelled']);
  });

  it('gives up on an upload that hangs', async () => {
    const page = await visit('hung');
    await page.clock.install();
    await page.route(/documents\/a\.txt$/, () => {});
    await Promise.all([page.waitForRequest(/documents\/a\.txt$/), choose(page, { 'a.txt': 'First.' })]);
    await page.clock.fastForward(31_000);
    await page.getByText('did not answer in time').waitFor();
  });

  it('answers a drop from a reader, and one on a document', async () => {
    const file = join(folderOf({ 'a.txt': 'Text.' }), 'a.txt');
    const page = await visit('many', await tokenFor(['note-10', 'note-11']));
    await page.locator('.documents a').first().waitFor();
    expect(await page.getByRole('button', { name: /Remove/ }).count()).toBe(0);
    await drop(page, file);
    await page.getByText('you may only read here').waitFor();
    await page.locator('.documents a').first().click();
    await page.locator('article').waitFor();
    await drop(page, file);
    await page.getByText('on the list of documents').waitFor();
  });
});
