import { afterAll, beforeAll, expect, it } from 'vitest';
import { signToken } from '../../src/access/tokens.js';
import { linesAt, pdfOf } from '../support/pdf.js';
import { describeInBrowser, eventually } from './browser.js';
import { addressOf, isOnScreen, position, signedIn, textOf } from './reading.js';
import { ADMIN_KEY, SIGNING_KEY, startDocqac } from './servers.js';

const linesOn = (page) =>
  Array.from({ length: 30 }, (_, n) => `Read gauge ${n} on deck ${page} and note the pressure.`);
const RARE = ['The ﬁre pump is red. Oil the spare ﬁre', 'pump in the hold every week.'];
const MANUAL = pdfOf(
  Array.from({ length: 150 }, (_, n) => linesAt(700, [...linesOn(n + 1), ...(n === 99 ? RARE : [])])),
);

describeInBrowser('a PDF on the reading page', (openPage) => {
  let docqac;
  const call = (path, { key = ADMIN_KEY, headers, ...init } = {}) =>
    fetch(`${docqac.url}/v1/default/${path}`, { ...init, headers: { ...headers, authorization: `Bearer ${key}` } });
  const put = (id, body) => call(`documents/${id}?wait=true`, { method: 'PUT', body });
  beforeAll(async () => {
    docqac = await startDocqac(['--signing-key', SIGNING_KEY], { adminKey: ADMIN_KEY });
    await put('manual.pdf', MANUAL);
  });
  afterAll(() => docqac?.stop());

  const visit = (address, before = signedIn) => openPage(`${docqac.url}/?document=manual.pdf&${address}`, { before });

  it('draws only the pages near a match, marks it in place, and keeps the place in the text view', async () => {
    const page = await visit('q=fire+pump&match=2');
    await eventually(textOf(page, '.pdf mark.current')).toEqual(['fire', 'pump']);
    await eventually(() => isOnScreen(page.locator('.pdf mark.current').first())).toBe(true);
    expect(await textOf(page, '.pdf mark:not(.current)')()).toEqual(['fire pump']);
    expect(await textOf(page, '.current-page')()).toEqual(['Page 100 of 150']);
    const canvas = page.locator('.drawn[data-page="100"] canvas');
    const hasInk = (canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, 400).data.includes(0);
    expect(await canvas.evaluate(hasInk)).toBe(true);
    expect(await page.locator('canvas').count()).toBeLessThan(6);
    await page.getByRole('link', { name: 'Text', exact: true }).click();
    await page.locator('.text mark.current').waitFor();
    expect(await position(page)()).toEqual(['2 of 2']);
  });

  it('comes back to the page that was scrolled to', async () => {
    const page = await visit('');
    await page.locator('[data-page="40"]').evaluate((sheet) => sheet.scrollIntoView());
    await eventually(() => addressOf(page).at).toBeDefined();
    await page.reload();
    await page.locator('.drawn[data-page="40"]').waitFor();
    await eventually(textOf(page, '.current-page')).toEqual(['Page 40 of 150']);
  });

  it('shows the text, and says why, if the file cannot be had', async () => {
    const page = await visit('', (page) =>
      Promise.all([signedIn(page), page.route(/\/file\?/, (route) => route.abort())]),
    );
    await page.getByText('The PDF cannot be shown').waitFor();
    await page.locator('.text').waitFor();
  });

  it.each([
    [undefined, 200, [0]],
    ['bytes=10-19', 206, [10, 20]],
    ['bytes=-5', 206, [-5]],
    ['bytes=7-99999999', 206, [7]],
    ['bytes=9-3', 200, [0]],
  ])('serves the range %s of the file', async (range, status, part) => {
    const response = await call('file?document=manual.pdf', { headers: range && { range } });
    expect(response.status).toBe(status);
    expect(Buffer.from(await response.arrayBuffer()).equals(MANUAL.subarray(...part))).toBe(true);
  });

  it('refuses a range past the end, a reader without access, and a path that is no file of the viewer', async () => {
    const past = await call('file?document=manual.pdf', { headers: { range: `bytes=${MANUAL.length}-` } });
    expect(past.status).toBe(416);
    const key = await signToken({ sub: 'ada', collection: 'default', documents: ['other'] }, SIGNING_KEY);
    expect((await call('file?document=manual.pdf', { key })).status).toBe(404);
    expect((await call('file?document=manual.pdf', { key: 'wrong' })).status).toBe(401);
    for (const path of ['wasm/absent.wasm', '..%2F..%2Fcli.js']) {
      expect((await fetch(`${docqac.url}/panel/pdfjs/${path}`)).status).toBe(404);
    }
  });

  it('keeps the file through a failed replacement, and drops it with the text', async () => {
    await put('note.pdf', pdfOf([linesAt(700, linesOn(1))]));
    const { fileVersion } = await docqac.send('GET', 'default/documents/note.pdf');
    const status = async (version = '') => (await call(`file?document=note.pdf${version}`)).status;
    await put('note.pdf', Buffer.from('%PDF-1.7 and no more'));
    expect(await status(`&version=${fileVersion}`)).toBe(200);
    await docqac.put('default', { id: 'note.pdf', text: 'Nothing but this.' });
    expect([await status(), await status(`&version=${fileVersion}`)]).toEqual([404, 409]);
  });
});
