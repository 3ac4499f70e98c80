import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { signToken } from '../../src/access/tokens.js';
import { axeViolations, describeInBrowser, eventually } from './browser.js';
import { addressOf, isOnScreen, manual, NARROW, position, search, signedIn, textOf } from './reading.js';
import { ADMIN_KEY, SIGNING_KEY, startDocqac } from './servers.js';

const FILLER = `${'Sweep the floor and lock the door at night. '.repeat(30)}\n\n`.repeat(4);
const VALVES = `## Parts\n\nThe valve gives relief.\n\n${FILLER}## Safety\n\n${FILLER}Test the relief valve.`;
const BOOK = Array.from({ length: 12 }, (_, n) => `# Part ${n}\n\n## A${n}\n\n${FILLER}## B${n}\n\n${FILLER}`).join('');

describeInBrowser('the address of the reading page', (openPage) => {
  let docqac;
  beforeAll(async () => {
    docqac = await startDocqac(['--signing-key', SIGNING_KEY], { adminKey: ADMIN_KEY });
    const contract = (n) => ({
      id: `contract-${n}.md`,
      title: 'Service Agreement',
      text: 'The supplier gives a warranty.',
      metadata: { team: n < 3 ? 'legal' : 'sales', serial: n },
    });
    await Promise.all([
      docqac.put('default', manual()),
      docqac.put('default', { id: 'valves', text: VALVES }),
      docqac.put('default', { id: 'book', text: BOOK }),
      ...Array.from({ length: 13 }, (_, n) => docqac.put('default', contract(n))),
    ]);
    const found = async () => (await docqac.send('GET', 'default/search?q=warranty')).total;
    await vi.waitUntil(async () => (await found()) === 13, { timeout: 200_000, interval: 250 });
  });
  afterAll(() => docqac?.stop());

  const visit = (address, options) => openPage(`${docqac.url}/${address}`, { before: signedIn, ...options });
  const pageNumber = (page) => textOf(page, '.current-page');
  const showsHeading = (page, name) => () => isOnScreen(page.locator('article').getByText(name, { exact: true }));

  it('opens a result that has the words at those words, not at the phrase elsewhere', async () => {
    const page = await visit('?q=relief+valve');
    await page.getByRole('link', { name: /gives relief/ }).click();
    await eventually(textOf(page, 'article p:has(mark.current)')).toEqual(['The valve gives relief.']);
    await eventually(() => isOnScreen(page.locator('mark.current'))).toBe(true);
    expect(await position(page)()).toEqual([expect.stringMatching(/^1 of /)]);
  });

  it('goes Back to the match that was left, with its page number', async () => {
    const page = await visit('?document=manual&q=steam+turbine&match=2');
    await eventually(pageNumber(page)).toEqual(['Page 200 of 300']);
    await search(page, 'Chapter 12');
    await eventually(pageNumber(page)).toEqual(['Page 12 of 300']);
    await page.goBack();
    await eventually(position(page)).toEqual(['2 of 3']);
    await eventually(() => isOnScreen(page.locator('mark.current'))).toBe(true);
    expect(await pageNumber(page)()).toEqual(['Page 200 of 300']);
  });

  it('keeps a match, a jump and a scroll through a reload, and steps on from each', async () => {
    const page = await visit('?document=manual&q=steam+turbine');
    await page.getByRole('button', { name: 'Previous match' }).click();
    await page.reload();
    await eventually(position(page)).toEqual(['3 of 3']);
    await page.getByRole('button', { name: 'Chapter 150' }).click();
    await page.reload();
    await eventually(position(page)).toEqual(['3 matches']);
    await eventually(showsHeading(page, 'Chapter 150')).toBe(true);
    await page.getByRole('button', { name: 'Next match' }).click();
    await eventually(position(page)).toEqual(['2 of 3']);
    await eventually(() => isOnScreen(page.locator('mark.current'))).toBe(true);
    await page.mouse.move(640, 400);
    await page.mouse.wheel(0, 5000);
    await eventually(() => addressOf(page).at).toBeDefined();
    const left = await pageNumber(page)();
    await page.reload();
    await eventually(pageNumber(page)).toEqual(left);
  });

  it.each(['at=abc', 'at=99999999', 'match=7&passage=9-2'])('opens at the start, given %s', async (place) => {
    const page = await visit(`?document=manual&${place}`);
    await eventually(pageNumber(page)).toEqual(['Page 1 of 300']);
    expect(await page.evaluate('scrollY')).toBe(0);
  });

  it('shows the page number and the best passages on a phone', async () => {
    const page = await visit('?document=manual&q=steam+turbine', NARROW);
    await page.getByRole('button', { name: 'Best passages' }).tap();
    await page.getByRole('link', { name: /p\. 300/ }).tap();
    await page.getByText('Page 300 of 300').waitFor();
    expect(await page.getByRole('complementary').isVisible()).toBe(false);
    expect((await page.getByRole('link', { name: 'All documents' }).boundingBox()).width).toBeGreaterThanOrEqual(44);
  });

  it("keeps a phone's outline open on a chapter, until a section is chosen", async () => {
    const page = await visit('?document=book', NARROW);
    for (const name of ['Outline', 'Part 7', 'B7']) await page.getByRole('button', { name, exact: true }).tap();
    await eventually(showsHeading(page, 'B7')).toBe(true);
    expect(await page.getByRole('navigation').isVisible()).toBe(false);
  });

  it.each([
    ['document=manual&q=turbine', /\/matches\?/, 'mark.current'],
    ['q=turbine', /\/search\?/, '.hits mark'],
  ])('tries a failed search again, at %s', async (address, route, found) => {
    const before = (page) => Promise.all([signedIn(page), page.route(route, (request) => request.abort())]);
    const page = await visit(`?${address}`, { before });
    await page.getByText('Search failed').waitFor();
    await page.unroute(route);
    await page.getByRole('button', { name: 'Try again' }).click();
    await page.locator(found).first().waitFor();
  });

  it('pages through the results, with their total and file names, from the top', async () => {
    const page = await visit('');
    await page.locator('.documents li').last().scrollIntoViewIfNeeded();
    await page.keyboard.type('waranty\n');
    await eventually(textOf(page, '.results .total')).toEqual(['1–10 of 13 documents. You searched for “waranty”.']);
    expect(await page.locator('.results h1').textContent()).toBe('Showing results for warranty');
    expect(await page.evaluate('scrollY')).toBe(0);
    const files = await textOf(page, '.file')();
    await page.getByRole('button', { name: 'Next' }).click();
    await eventually(textOf(page, '.file')).toHaveLength(3);
    expect(new Set([...files, ...(await textOf(page, '.file')())]).size).toBe(13);
    await page.goto(`${docqac.url}/?q=warranty&page=9`);
    await eventually(textOf(page, '.results .total')).toEqual(['11–13 of 13 documents']);
  });

  it('filters by a facet, keeps its other values on offer, and undoes that with Back', async () => {
    const page = await visit('?q=warranty&page=2');
    await page.getByLabel('legal').check();
    await eventually(textOf(page, '.results .total')).toEqual(['3 documents']);
    expect(await textOf(page, '.facets fieldset:has(:checked) label')()).toEqual(['sales10', 'legal3']);
    expect(await page.evaluate('document.activeElement.value')).toBe('team:legal');
    expect(await axeViolations(page)).toEqual([]);
    await page.goBack();
    await eventually(textOf(page, '.results .total')).toEqual(['11–13 of 13 documents']);
  });

  it('says in plain words why a credential is refused, and signs out of a document', async () => {
    const expired = await signToken({ sub: 'ada', collection: 'default' }, SIGNING_KEY, -60);
    for (const [key, reason] of [
      ['wrong', 'Check it for a typing mistake'],
      [expired, 'it has expired'],
    ]) {
      await (await visit('', { before: (page) => signedIn(page, key) })).getByText(reason).waitFor();
    }
    const page = await openPage(`${docqac.url}/?document=valves`);
    await page.getByLabel('Key or token', { exact: true }).fill(ADMIN_KEY);
    await page.keyboard.press('Enter');
    await page.locator('article').waitFor();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByText('These documents are protected').waitFor();
  });
});
