import { request as forward } from 'node:http';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { signToken } from '../../src/access/tokens.js';
import { axeViolations, describeInBrowser, eventually, rowsOf, typeAndSettle } from './browser.js';
import { addressOf, isOnScreen, manual, NARROW, position, search, signedIn, textOf } from './reading.js';
import { ADMIN_KEY, LEASE, SIGNING_KEY, startDocqac, startSite } from './servers.js';

const MARKUP = '<img src=x onerror="alert(1)">';

describeInBrowser('the reading page', (openPage) => {
  let docqac;
  beforeAll(async () => {
    docqac = await startDocqac(['--collection', 'home', '--signing-key', SIGNING_KEY], { adminKey: ADMIN_KEY });
    await Promise.all([
      docqac.put('home', { id: 'lease', text: LEASE, url: 'https://example.org/lease' }),
      docqac.put('several', { id: 'lease', text: LEASE }),
      docqac.put('several', manual()),
      docqac.put('markup', { id: 'plain', text: 'A plain note.' }),
      docqac.put('markup', {
        id: `a/${MARKUP}?&#`,
        title: `Title ${MARKUP}`,
        url: 'javascript:alert(1)',
        text: `## Heading ${MARKUP}\n\nA payload ${MARKUP} in the text.\n\n\`\`\`\n<script>alert(1)</script>\n\`\`\``,
      }),
      ...Array.from({ length: 23 }, (_, n) => docqac.put('many', { id: `note-${n + 10}`, text: `Note number ${n}.` })),
    ]);
  });
  afterAll(() => docqac?.stop());

  const visit = (address, options) => openPage(`${docqac.url}/${address}`, { before: signedIn, ...options });

  it('has a strict Content-Security-Policy', async () => {
    const policy = (await fetch(docqac.url)).headers.get('content-security-policy');
    expect(policy).toContain("default-src 'none'");
    expect(policy).not.toMatch(/unsafe|\*/);
  });

  it("opens a collection's only document, ready for typing", async () => {
    const page = await visit('');
    await page.getByRole('listbox', { name: 'Main topics' }).waitFor();
    expect(await page.locator('h1').allTextContents()).toEqual(['Workshop Lease']);
    expect(await page.getByRole('link', { name: 'Original' }).getAttribute('href')).toBe('https://example.org/lease');
    await page.keyboard.type('secu');
    await eventually(() => rowsOf(page)).toContainEqual(expect.stringMatching(/^security deposit$/i));
    await page.getByRole('link', { name: 'All documents' }).click();
    await eventually(textOf(page, '.documents a')).toEqual(['Workshop Lease']);
  });

  it('goes to the passage of a chosen suggestion, and marks every match', async () => {
    const page = await visit('?document=lease');
    await page.locator('article').waitFor();
    await typeAndSettle(page, 'security d');
    await page.getByRole('option', { name: /^security deposit,/i }).click();
    await eventually(textOf(page, 'article mark')).toEqual(LEASE.match(/security deposit/gi));
    expect(await isOnScreen(page.locator('mark.current'))).toBe(true);
    expect(addressOf(page)).toEqual({ document: 'lease', q: expect.stringMatching(/^security deposit$/i) });
  });

  it('steps between far-apart matches, with the page number and the outline following', async () => {
    const page = await visit('?collection=several&document=manual');
    await page.locator('article').waitFor();
    const untouched = await page.locator('article .text p').first().elementHandle();
    await search(page, 'steam turbine');
    await eventually(position(page)).toEqual(['1 of 3']);
    for (const [step, match] of [
      [() => page.keyboard.press('Enter'), 2],
      [() => page.keyboard.press('Shift+Enter'), 1],
      [() => page.getByRole('button', { name: 'Previous match' }).click(), 3],
    ]) {
      await step();
      await eventually(position(page)).toEqual([`${match} of 3`]);
      await eventually(() => isOnScreen(page.locator('mark.current'))).toBe(true);
      await eventually(textOf(page, '[aria-current]')).toEqual([`Chapter ${match * 100}`]);
      expect(await page.locator('.current-page').textContent()).toBe(`Page ${match * 100} of 300`);
    }
    expect(await untouched.evaluate((paragraph) => paragraph.isConnected)).toBe(true);
    await eventually(() => page.locator('.page').count()).toBe(300);
    const scrolled = await page.evaluate('scrollY');
    await page.keyboard.type('boiler');
    await page.getByRole('listbox').waitFor();
    expect(await page.evaluate('scrollY')).toBe(scrolled);
  });

  it('restores a search from the address, and follows Back', async () => {
    const page = await visit('?collection=several&document=manual&q=steam+turbine');
    await eventually(position(page)).toEqual(['1 of 3']);
    await page.getByRole('complementary').getByRole('link').nth(2).click();
    await page.reload();
    await eventually(position(page)).toEqual(['3 of 3']);
    await page.getByRole('button', { name: 'Clear' }).click();
    await eventually(textOf(page, 'article mark')).toEqual([]);
    await page.goBack();
    await eventually(position(page)).toEqual(['3 of 3']);
    expect(await page.getByRole('combobox').inputValue()).toBe('steam turbine');
  });

  it('says which words it matched in place of a typo', async () => {
    const page = await visit('?collection=several&document=manual&q=steam+turbnie');
    await eventually(position(page)).toEqual(['1 of 3 for “steam turbine”']);
  });

  it('reloads a document that was edited since it was opened, before it marks anything', async () => {
    await docqac.put('edited', { id: 'note', text: 'The valve is shut.' });
    const page = await visit('?collection=edited');
    await page.getByText('The valve is shut.').waitFor();
    await docqac.put('edited', { id: 'note', text: 'Since Monday, the valve is open.' });
    await search(page, 'valve');
    await eventually(textOf(page, 'article p:has(mark)')).toEqual(['Since Monday, the valve is open.']);
    expect(await page.locator('mark.current').textContent()).toBe('valve');
  });

  it('puts the topics away when the reader scrolls', async () => {
    const page = await visit('');
    await page.getByRole('listbox').waitFor();
    await page.mouse.move(640, 650);
    await page.mouse.wheel(0, 200);
    await eventually(() => rowsOf(page)).toEqual([]);
  });

  it('jumps to a heading from the outline on a phone', async () => {
    const page = await visit('?collection=several&document=manual', NARROW);
    await page.getByRole('button', { name: 'Outline' }).tap();
    await page.getByRole('button', { name: 'Chapter 250' }).tap();
    await eventually(() => isOnScreen(page.getByRole('heading', { name: 'Chapter 250' }))).toBe(true);
    expect(await page.getByRole('navigation').isVisible()).toBe(false);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(NARROW.viewport.width);
  });

  it('searches the whole collection, and opens a result at its passage', async () => {
    const page = await visit('?collection=several');
    await page.locator('.documents').waitFor();
    await page.keyboard.type('steam turbine\n');
    await page.getByRole('link', { name: /p\. 200/ }).click();
    await eventually(position(page)).toEqual(['2 of 3']);
  });

  it('pages through the documents', async () => {
    const page = await visit('?collection=many');
    await eventually(textOf(page, '.documents a')).toHaveLength(20);
    await page.getByRole('button', { name: 'Next' }).click();
    await eventually(textOf(page, '.documents a')).toEqual(['note-30', 'note-31', 'note-32']);
    await page.getByRole('button', { name: 'Previous' }).click();
    await eventually(textOf(page, '.documents a')).toHaveLength(20);
  });

  it('adds dropped files to a new collection, and shows how their ingestion ends', async () => {
    const page = await visit('?collection=dropped');
    await page.getByText('There are no documents here yet.').waitFor();
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['%PDF-1.7 and no more'], 'broken.pdf'));
      transfer.items.add(new File(['# Minutes\n\nThe board met.'], 'minutes 1.md'));
      return transfer;
    });
    await page.dispatchEvent('.drop-zone', 'drop', { dataTransfer });
    await eventually(textOf(page, '.state')).toEqual(['Failed', expect.stringMatching(/Searchable|Ready/)]);
    expect(await page.locator('.documents .problem').first().textContent()).toMatch(/PDF/);
    await page.getByRole('link', { name: 'Minutes', exact: true }).click();
    await page.getByText('The board met.').waitFor();
  });

  it('shows markup in an id, a title, a heading, a text and a query as text, and links no javascript: URL', async () => {
    const page = await visit('?collection=markup');
    const injected = () => page.locator('main img, main script, [href^=javascript]').count();
    await eventually(textOf(page, '.documents bdi')).toEqual([`Title ${MARKUP}`, `a/${MARKUP}?&#`, 'plain']);
    await search(page, `payload ${MARKUP}`);
    await page.locator('.passages a').waitFor();
    expect(await injected()).toBe(0);
    await page.locator('.passages a').click();
    await page.getByRole('complementary').waitFor();
    expect(await page.locator('.text > div > *').allTextContents()).toEqual([
      `Heading ${MARKUP}`,
      `A payload ${MARKUP} in the text.`,
      '<script>alert(1)</script>',
    ]);
    expect(await injected()).toBe(0);
  });

  it('asks for a credential, says when it is refused, and shows a reader only what is theirs', async () => {
    const page = await openPage(`${docqac.url}/?collection=many`);
    const signIn = async (secret) => {
      await page.getByLabel('Key or token', { exact: true }).fill(secret);
      await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
    };
    await page.getByText('These documents are protected').waitFor();
    expect(await axeViolations(page)).toEqual([]);
    await signIn('wrong');
    await page.getByText('was not accepted').waitFor();
    await signIn(await signToken({ sub: 'ada', collection: 'many', documents: ['note-10', 'note-11'] }, SIGNING_KEY));
    await eventually(textOf(page, '.documents a')).toEqual(['note-10', 'note-11']);
    expect(await page.locator('.drop-zone').count()).toBe(0);
    await page.goto(`${docqac.url}/?collection=many&document=note-12`);
    await page.getByRole('heading', { name: 'Document not found' }).waitFor();
    await page.goBack();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  });

  it("sends an Elasticsearch user's name and password as Basic, in UTF-8", async () => {
    const page = await openPage(docqac.url);
    await page.getByLabel('Elasticsearch user').check();
    await page.getByLabel('User name').fill('zoë');
    await page.getByLabel('Password').fill('pässword');
    const sent = page.waitForRequest(/\/v1\//);
    await page.keyboard.press('Enter');
    expect((await sent).headers().authorization).toBe(`Basic ${Buffer.from('zoë:pässword').toString('base64')}`);
  });

  it('works below the path of a login proxy that supplies the token', async () => {
    const authorization = `Bearer ${await signToken({ sub: 'ada', collection: 'home' }, SIGNING_KEY)}`;
    const proxy = await startSite((request, response) => {
      const options = { method: request.method, headers: { ...request.headers, authorization } };
      if (!request.url.startsWith('/docs/')) return response.writeHead(404).end();
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      request.pipe(forward(docqac.url + request.url.slice('/docs'.length), options, relay));
    });
    const page = await openPage(`${proxy.url}/docs/?collection=home&document=lease&q=rent`);
    await eventually(position(page)).toEqual([expect.stringMatching(/^\d+ of \d+$/)]);
    proxy.stop();
  });

  it.each([
    ['light', 'wide', { viewport: { width: 1440, height: 900 } }],
    ['dark', 'narrow', NARROW],
  ])('has no accessibility violation, %s and %s', async (colorScheme, _, options) => {
    const page = await visit('', { colorScheme, ...options });
    for (const [address, shown] of [
      ['?collection=several', '.documents'],
      ['?collection=several&q=deposit', '.passages'],
      ['?document=lease&q=deposit', 'mark.current'],
    ]) {
      await page.goto(`${docqac.url}/${address}`);
      await page.locator(shown).waitFor();
      expect(await axeViolations(page)).toEqual([]);
    }
  });
});
