import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeInBrowser, eventually } from './browser.js';
import { ADMIN_KEY, LEASE, startDocqac } from './servers.js';

describeInBrowser('a question on the reading page', (openPage) => {
  let docqac;
  beforeAll(async () => {
    docqac = await startDocqac(['--collection', 'home'], { adminKey: ADMIN_KEY });
    await docqac.put('home', { id: 'lease', text: LEASE });
  });
  afterAll(() => docqac?.stop());

  it('goes to a passage that was found by its meaning, not to a later word of the question', async () => {
    const before = (page) => page.addInitScript((key) => sessionStorage.setItem('docqac-credential', key), ADMIN_KEY);
    const page = await openPage(`${docqac.url}/?document=lease`, { before });
    const snippet = 'The Tenant has two parking spaces in the yard.';
    const start = LEASE.indexOf(snippet);
    const found = {
      snippet,
      start,
      end: start + snippet.length,
      matches: [],
      match: 'meaning',
      missing: ['leave', 'car'],
    };
    // The reply is fixed, since on a busy machine the models would miss the server's deadline.
    const json = { passages: [{ document: 'lease', ...found }], mode: 'semantic' };
    await page.route('**/passages?*', (route) => route.fulfill({ json }));
    await page.locator('article').waitFor();
    await page.getByRole('combobox').fill('where can I leave my car');
    await page.keyboard.press('Enter');
    await eventually(() => page.locator('article mark.current').allTextContents()).toEqual([snippet]);
    expect(await page.locator('aside .missing').allTextContents()).toEqual(['Missing: leave, car']);
  });
});
