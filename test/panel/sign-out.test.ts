import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeInBrowser, eventually } from './browser.js';
import { ADMIN_KEY, LEASE, startDocqac } from './servers.js';

/** Runs in each page before its own scripts, and logs what a page holds as it comes out of the cache. */
function logRestores() {
  addEventListener('pageshow', ({ persisted }) => {
    if (persisted)
      sessionStorage.setItem('restored', `${sessionStorage.getItem('restored') ?? ''}[${document.body.textContent}]`);
  });
}

function suite(openPage) {
  let docqac;
  beforeAll(async () => {
    docqac = await startDocqac([], { adminKey: ADMIN_KEY });
    await docqac.put('default', { id: 'lease', text: LEASE });
    await docqac.put('default', { id: 'note', text: 'A plain note.' });
  });
  afterAll(() => docqac?.stop());

  /** Playwright cannot look into a page between its restore and its reload. */
  const stateOf = (page) => () =>
    page
      .evaluate(() => ({
        view: document.body.className,
        title: document.title,
        restored: sessionStorage.getItem('restored'),
      }))
      .catch(() => ({}));
  const back = (page) => page.evaluate(() => history.back());

  /** Signs in, and goes from the list to a document and on to the list again. */
  async function browse() {
    const page = await openPage(`${docqac.url}/?view=all`, { before: (page) => page.addInitScript(logRestores) });
    await page.getByLabel('Key or token', { exact: true }).fill(ADMIN_KEY);
    await page.keyboard.press('Enter');
    await page.locator('.documents a[href*=lease]').click();
    await page.locator('.text').waitFor();
    await page.waitForLoadState('networkidle');
    await page.getByRole('link', { name: 'All documents' }).click();
    await page.locator('.drop-zone').waitFor();
    return page;
  }

  it('brings back neither a document nor the list after signing out', async () => {
    const page = await browse();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
    const sent = [];
    page.on('request', (request) => sent.push(request.headers().authorization));
    for (const restored of ['[]', '[][]']) {
      await back(page);
      await eventually(stateOf(page)).toEqual({ view: 'message', title: 'Sign in · docqac', restored });
    }
    expect(new Set(sent)).toEqual(new Set([undefined]));
  });

  it('brings back the document for a reader who is still signed in', async () => {
    const page = await browse();
    await back(page);
    await eventually(stateOf(page)).toMatchObject({ view: 'reader', restored: '[]' });
    await page.locator('.text').waitFor();
  });

  it('shows nothing and takes no file while the reload after signing out is under way', async () => {
    const page = await browse();
    const left = await page.evaluate(() => {
      document.querySelector('#tools button').click();
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(['Text.'], 'late.txt'));
      const isDropTaken = !dispatchEvent(new DragEvent('drop', { dataTransfer, cancelable: true }));
      return { text: document.body.textContent, isDropTaken };
    });
    expect(left).toEqual({ text: '', isDropTaken: false });
  });
}

describeInBrowser('the reading page, with the back/forward cache on', suite, { hasBackForwardCache: true });
