import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parseSynonymRule } from '../../src/text/synonym-rules.js';
import { axeViolations, describeInBrowser, eventually } from './browser.js';
import { ADMIN_KEY, LEASE, startDocqac } from './servers.js';

const READ_KEY = 'the-read-key-of-this-suite';
const MARKUP = '<img src=x onerror="alert(1)">';
const ANIMALS = { id: 'animals', title: 'Animal policy', text: 'Dogs and cats are welcome. Dogs must be on a lead.' };

describeInBrowser("the admin's page", (openPage) => {
  let docqac;
  let collections = 0;
  beforeAll(async () => {
    docqac = await startDocqac(['--read-keys', READ_KEY], { adminKey: ADMIN_KEY });
  });
  afterAll(() => docqac?.stop());

  const signedIn = (page) =>
    page.addInitScript((key) => sessionStorage.setItem('docqac-credential', `Bearer ${key}`), ADMIN_KEY);

  /** A new collection in which three users made each search, and its page. */
  async function visit(searches, options = {}) {
    const name = `c${collections++}`;
    await Promise.all([docqac.put(name, { id: 'lease', text: LEASE }), docqac.put(name, ANIMALS)]);
    const indexed = async (q) => (await docqac.send('GET', `${name}/search?q=${q}`)).total;
    for (const word of ['insurance', 'dogs']) await eventually(() => indexed(word)).toBe(1);
    for (const search of searches) {
      for (const user of ['a', 'b', 'c']) await docqac.send('POST', `${name}/queries`, { ...search, user });
    }
    const page = await openPage(`${docqac.url}/admin?collection=${name}`, { before: signedIn, ...options });
    const card = (title) => page.getByRole('region', { name: title });
    const live = card('Try a search');
    return {
      page,
      card,
      live,
      get: (path) => docqac.send('GET', `${name}/${path}`),
      press: (label) => page.getByRole('button', { name: label, exact: true }).first().click(),
      found: () => live.locator('.passages .title').allTextContents(),
      suggested: () => live.locator('.suggested li').allTextContents(),
    };
  }

  it('asks for the admin key, and takes no other', async () => {
    await docqac.put('default', ANIMALS);
    const page = await openPage(`${docqac.url}/admin`);
    const enter = async (key) => {
      await page.getByLabel('Admin key').fill(key);
      await page.keyboard.press('Enter');
    };
    await enter(READ_KEY);
    await page.getByText('not the admin key').waitFor();
    expect(await axeViolations(page)).toEqual([]);
    await enter(ADMIN_KEY);
    await page.getByText('The search box reports them').waitFor();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Admin key').waitFor();
  });

  it('shows the totals and a bar for each day, and exports the period', async () => {
    const { page, card, press } = await visit([{ query: 'insurance', rank: 2, typed: 3 }, { query: '=pooch' }]);
    await eventually(() => page.locator('.totals b').allTextContents()).toEqual(['6', '50%', '100%', '18']);
    expect(await card('Which suggestion').locator('li').allTextContents()).toEqual(['Row 10 (0%)', 'Row 23 (100%)']);
    const heights = () => page.locator('.bars i').evaluateAll((bars) => bars.map((bar) => bar.offsetHeight));
    expect(await heights()).toEqual([...Array(58).fill(0), 79, 79]);
    await page.getByLabel('Period').selectOption('7');
    await eventually(heights).toHaveLength(14);
    const [download] = await Promise.all([page.waitForEvent('download'), press('Export CSV')]);
    expect(readFileSync(await download.path(), 'utf8')).toContain(`"'=pooch",3,3,3,0`);
  });

  it('adds a synonym from a search that found nothing, shows its effect, and undoes it', async () => {
    const { page, live, card, press, found, get } = await visit([{ query: 'pooch' }]);
    await press('Try pooch');
    await live.getByText('Nothing found.').waitFor();
    await press('Synonym for pooch');
    await page.keyboard.type('dogs');
    await page.keyboard.press('Enter');
    await eventually(found).toEqual(['Animal policy']);
    await card('Searches that found nothing').locator('.tag').waitFor();
    expect((await get('rules')).synonyms).toEqual(['pooch => dogs']);
    await press('Undo');
    await live.getByText('Nothing found.').waitFor();
    expect((await get('rules')).synonyms).toEqual([]);
  });

  it('pins a document or a suggestion, and refuses a document that does not exist', async () => {
    const { page, press, found, suggested } = await visit([{ query: 'pooch' }]);
    await press('Pin for pooch');
    await page.keyboard.type('animal');
    await page.keyboard.press('Enter');
    await eventually(() => page.getByRole('alert').textContent()).toContain('"animal"');
    await eventually(() => page.locator('datalist option').allTextContents()).toEqual(['Animal policy']);
    await page.keyboard.type('s');
    await page.keyboard.press('Enter');
    await eventually(found).toEqual(['Animal policy']);
    await press('Pin for pooch');
    await page.getByLabel('What to pin').selectOption({ index: 1 });
    await page.getByRole('dialog').locator('input').fill('dogs and cats');
    await press('Add pin');
    await eventually(async () => (await suggested())[0]).toBe('dogs and cats');
  });

  it('blocks a phrase in one step, and logs nothing that the admin tries', async () => {
    const { page, live, press, suggested, get } = await visit([{ query: 'insurance', document: 'lease' }]);
    await press('Try insurance');
    await eventually(async () => (await suggested()).join()).toMatch(/insurance/i);
    await press('Block insurance');
    await live.getByText('No suggestions.').waitFor();
    await press('Remove insurance');
    await eventually(async () => (await suggested()).join()).toMatch(/insurance/i);
    await press('Search all documents');
    await live.getByRole('combobox').fill('dogs');
    await page.keyboard.press('Enter');
    await live.getByText('Animal policy').first().waitFor();
    expect((await get('insights')).searches).toBe(3);
  });

  it("keeps a user's text as text, on the page and in a rule", async () => {
    const query = `#${MARKUP}, a => b`;
    const { page, press, get } = await visit([{ query, results: 0 }]);
    await press(`Synonym for ${query}`);
    await page.keyboard.type('dogs');
    await page.getByLabel('And the other way round').check();
    await press('Add synonym');
    await page.getByText('Added the synonym').waitFor();
    expect((await get('rules')).synonyms.map(parseSynonymRule)[0].from).toEqual([query, 'dogs']);
    expect(await page.locator('main img').count()).toBe(0);
  });

  it.each([
    ['light', 1280],
    ['dark', 1280],
    ['light', 320],
  ])('is accessible in %s, %i pixels wide', async (colorScheme, width) => {
    const searches = [{ query: 'insurance', document: 'lease', rank: 1, typed: 2 }, { query: 'x'.repeat(150) }];
    const { page, live, press } = await visit(searches, { colorScheme, viewport: { width, height: 800 } });
    await press('Block insurance');
    await live.locator('.passages').waitFor();
    await page.getByText('Show as a table').click();
    expect(await axeViolations(page)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await press('Pin for insurance');
    expect(await axeViolations(page)).toEqual([]);
    await page.keyboard.press('Escape');
    expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe('Pin for insurance');
  });
});
