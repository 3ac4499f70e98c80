import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { signToken } from '../../src/access/tokens.js';
import { axeViolations, describeInBrowser, eventually, rowsOf, typeAndSettle } from './browser.js';
import { ADMIN_KEY, LEASE, SIGNING_KEY, startDocqac, startSite } from './servers.js';

const READ_KEY = 'a-read-key-of-this-suite';

const REACT_APP = `
  import { createElement, StrictMode, useState } from 'react';
  import { createRoot } from 'react-dom/client';
  import 'docqac/panel';
  function App(props) {
    const [found, setFound] = useState('');
    const onSearch = ({ detail }) => setFound(detail.query + ' in ' + detail.passages[0].document);
    const box = createElement('docqac-suggest', { ...props, token: async () => '${READ_KEY}', 'ondocqac-search': onSearch });
    return createElement('div', null, box, createElement('output', null, found));
  }
  const root = createRoot(document.querySelector('main'));
  globalThis.render = (props) => root.render(createElement(StrictMode, null, createElement(App, props)));
`;

it('is under 10 KB gzipped', () => {
  expect(gzipSync(readFileSync('dist/panel/docqac-suggest.js')).length).toBeLessThan(10_000);
});

it('can be imported where there is no DOM', () => {
  const script = "await import('docqac/panel'); console.log('imported')";
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' })).toBe(
    'imported\n',
  );
});

describeInBrowser('<docqac-suggest> on another site with a strict policy', (openPage) => {
  let docqac;
  let site;
  const start = (options) =>
    startDocqac(['--allow-origins', site.url, '--read-keys', READ_KEY, '--signing-key', SIGNING_KEY], {
      adminKey: ADMIN_KEY,
      ...options,
    });

  function serveHostPage({ url }, response) {
    if (url === '/react.js') {
      const { outputFiles } = buildSync({
        stdin: { contents: REACT_APP, resolveDir: '.' },
        bundle: true,
        write: false,
      });
      return response.setHeader('content-type', 'text/javascript').end(outputFiles[0].text);
    }
    const policy = `default-src 'none'; script-src 'self' ${docqac.url}; connect-src ${docqac.url}; require-trusted-types-for 'script'`;
    const script =
      url === '/react' ? 'src="/react.js" defer' : `type="module" src="${docqac.url}/panel/docqac-suggest.js"`;
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy });
    response.end(`<!doctype html><html lang="en"><title>Host</title>
      <meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
      <script ${script}></script><main><h1>Host</h1><button>Before</button>
      <docqac-suggest endpoint="${docqac.url}" document="lease" token="${READ_KEY}"></docqac-suggest>
      <button>After</button></main>`);
  }

  beforeAll(async () => {
    site = await startSite(serveHostPage);
    docqac = await start();
    await Promise.all([
      docqac.put('default', { id: 'lease', text: LEASE }),
      docqac.put('default', { id: 'ja', text: '契約は重要です。契約の解除について。契約の期間は一年です。' }),
      docqac.put('default', { id: 'he', text: 'חוזה שכירות נחתם היום. חוזה שכירות תקף לשנה אחת.' }),
    ]);
  });
  afterAll(async () => {
    site?.stop();
    await docqac?.stop();
  });

  /** The host page, with the searches that it is told of and those that the element logs. */
  async function openHost(properties = {}, options = {}) {
    const page = await openPage(site.url, options);
    const logged = [];
    page.on('request', (request) => request.method() === 'POST' && logged.push(request.postDataJSON()));
    await page.evaluate((given) => {
      globalThis.searches = [];
      addEventListener('docqac-search', ({ detail }) => searches.push(detail));
      Object.assign(document.querySelector('docqac-suggest'), given);
    }, properties);
    return {
      page,
      logged,
      box: page.getByRole('combobox'),
      searches: () => page.evaluate('searches'),
      selected: () => page.getByRole('option', { selected: true }).locator('bdi').allTextContents(),
      notice: () => page.locator('[part=notice]').textContent(),
    };
  }

  /** Holds back the matching requests until `release` is called. `rewrite` may change the real answer. */
  async function holdBack(page, pattern, rewrite = (body) => body) {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    await page.route(pattern, async (route) => {
      const response = await route.fetch();
      const json = rewrite(await response.json());
      await released;
      await route.fulfill({ response, json }).catch(() => {});
    });
    return release;
  }

  it('shows the main topics on focus, and warms the model', async () => {
    const { page, box } = await openHost();
    const warming = page.waitForRequest(/suggest\?q=&mode=guided/);
    await box.focus();
    await warming;
    expect(await page.getByRole('listbox', { name: 'Main topics' }).getByRole('option').count()).toBe(8);
  });

  it('suggests and searches only in the documents that pass its filter', async () => {
    await docqac.put('teams', { id: 'a', text: 'The quartz clock is wound.', metadata: { team: 'R & D', year: 2024 } });
    await docqac.put('teams', { id: 'b', text: 'The quarry lorry is late.', metadata: { team: 'Sales', year: 2024 } });
    await eventually(async () => (await docqac.send('GET', 'teams/documents?filter=year:2024')).documents).toHaveLength(
      2,
    );
    const { page, box, searches } = await openHost({ collection: 'teams', document: null, filter: 'team:R & D' });
    const offered = async () => [...new Set((await rowsOf(page)).join().match(/quar(tz|ry)/gi))];
    await box.fill('quar');
    await eventually(offered).toEqual(['quartz']);
    await page.evaluate("document.querySelector('docqac-suggest').filter = ['team:Sales', 'year:2020..']");
    await eventually(offered).toEqual(['quarry']);
    await box.fill('quartz quarry');
    await box.press('Enter');
    await eventually(searches).toMatchObject([{ passages: [{ document: 'b' }] }]);
  });

  it('shows the completed part in bold, and the number of occurrences', async () => {
    const { page } = await openHost();
    const [{ text, count }] = await typeAndSettle(page, 'secu');
    const first = page.getByRole('option').first();
    expect(await first.locator('b').allTextContents()).toEqual([text.slice(4)]);
    expect(await first.locator('[part=count]').textContent()).toBe(String(count));
    await eventually(() => page.getByRole('status').textContent()).toMatch(/^\d suggestions?$/);
  });

  it('moves with the arrows, wraps round, and searches on Enter', async () => {
    const { page, box, selected, searches } = await openHost();
    const rows = (await typeAndSettle(page, 're')).map(({ text }) => text);
    await box.press('ArrowUp');
    expect(await selected()).toEqual([rows.at(-1)]);
    await box.press('ArrowDown');
    await box.press('ArrowDown');
    expect(await selected()).toEqual([rows[1]]);
    expect(await box.getAttribute('aria-activedescendant')).toBe(
      await page.getByRole('option').nth(1).getAttribute('id'),
    );
    await box.press('Enter');
    await eventually(searches).toMatchObject([{ query: rows[1], document: 'lease' }]);
    expect((await searches())[0].passages[0].snippet.toLowerCase()).toContain(rows[1].toLowerCase());
    expect(await box.inputValue()).toBe(rows[1]);
    expect(await box.getAttribute('aria-expanded')).toBe('false');
  });

  it('completes with Tab, and lets the next Tab leave', async () => {
    const { page, box } = await openHost();
    const [{ text }] = await typeAndSettle(page, 'secu');
    await box.press('Tab');
    expect(await box.inputValue()).toBe(text);
    await page.keyboard.press('Tab');
    expect(await page.locator('button:focus').textContent()).toBe('After');
    expect(await rowsOf(page)).toEqual([]);
  });

  it('closes on Escape, opens again on an arrow, and clears on a second Escape', async () => {
    const { page, box, selected } = await openHost();
    const [{ text }] = await typeAndSettle(page, 're');
    await box.press('Escape');
    expect([await rowsOf(page), await box.inputValue()]).toEqual([[], 're']);
    await box.press('ArrowDown');
    await eventually(selected).toEqual([text]);
    await box.press('Escape');
    await box.press('Escape');
    expect(await box.inputValue()).toBe('');
  });

  it("keeps its keys from the host's shortcuts, but for an Escape that it has no use for", async () => {
    const { page, box } = await openHost();
    await page.evaluate("globalThis.keys = []; addEventListener('keydown', ({ key }) => keys.push(key))");
    await typeAndSettle(page, 're');
    for (const key of ['ArrowLeft', 'Escape', 'Escape', 'Escape']) await box.press(key);
    expect(await page.evaluate('keys')).toEqual(['Escape']);
  });

  it.each([
    ['click', {}],
    ['tap', { hasTouch: true, isMobile: true, viewport: { width: 320, height: 600 } }],
  ])('searches on a %s', async (gesture, options) => {
    const { page, searches } = await openHost({}, options);
    const rows = await typeAndSettle(page, 're');
    expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth')).toBe(true);
    await page.getByRole('option').nth(2)[gesture]();
    await eventually(searches).toMatchObject([{ query: rows[2].text }]);
  });

  it('logs no half-typed query, and one user across visits', async () => {
    const { page, box, logged } = await openHost();
    await typeAndSettle(page, 'insu');
    await box.press('ArrowDown');
    await box.blur();
    await box.fill('insurance');
    await box.press('Enter');
    await eventually(() => logged).toEqual([
      { query: 'insurance', document: 'lease', user: expect.any(String), typed: 9, results: expect.any(Number) },
    ]);
    await page.reload();
    await box.fill('rent');
    await box.press('Enter');
    await eventually(() => logged.map(({ user }) => user)).toEqual([logged[0].user, logged[0].user]);
  });

  it('reports the row that was taken, what was typed and what was found', async () => {
    const { page, box, logged } = await openHost();
    const search = async (typed, ...keys) => {
      const before = logged.length;
      await box.fill('');
      await typeAndSettle(page, typed);
      for (const key of keys) await (key === 'click' ? page.getByRole('option').nth(2).click() : box.press(key));
      await eventually(() => logged.length).toBe(before + 1);
      const { rank, results, ...rest } = logged[before];
      return [rest.typed, rank, results > 0];
    };
    expect(await search('te', 'ArrowDown', 'ArrowDown', 'Enter')).toEqual([2, 2, true]);
    expect(await search('t', 'click')).toEqual([1, 3, true]);
    expect(await search('insu', 'Tab', 'Enter')).toEqual([4, 1, true]);
    // A completion that the reader takes back is no suggestion taken.
    expect(await search('insu', 'Tab', 'Backspace', 'Enter')).toEqual([logged[3].query.length, undefined, true]);
    expect(await search('qqq', 'Enter')).toEqual([3, undefined, false]);
  });

  it('chooses nothing on the Enter that ends a composition', async () => {
    const { page, box, logged, searches } = await openHost({ document: 'ja' });
    const session = await page.context().newCDPSession(page);
    await box.focus();
    await session.send('Input.imeSetComposition', { text: 'けいやく', selectionStart: 4, selectionEnd: 4 });
    await page.keyboard.press('Enter');
    await session.send('Input.insertText', { text: '契約' });
    // Safari's order: the composition has ended, and only the key code tells.
    await session.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
    await eventually(() => rowsOf(page)).toContainEqual(expect.stringMatching(/^契約/));
    expect([await box.inputValue(), await searches(), logged]).toEqual(['契約', [], []]);
    await box.press('Enter');
    await eventually(searches).toMatchObject([{ query: '契約' }]);
  });

  it('shows the instant answer, then the guided one around the selected row', async () => {
    const { page, box, selected } = await openHost();
    const reverse = (body) => ({ ...body, suggestions: body.suggestions.toReversed() });
    const release = await holdBack(page, /q=re&mode=guided/, reverse);
    const guidedAsked = page.waitForRequest(/q=re&mode=guided/);
    await box.fill('re');
    await guidedAsked;
    const instant = await rowsOf(page);
    await box.press('ArrowDown');
    await box.press('ArrowDown');
    release();
    await eventually(() => rowsOf(page)).toEqual(instant.toSpliced(1, 1).reverse().toSpliced(1, 0, instant[1]));
    expect(await selected()).toEqual([instant[1]]);
  });

  it('aborts a slow request, and drops its answer', async () => {
    const { page, box } = await openHost();
    const release = await holdBack(page, /q=zr&/);
    const asked = page.waitForRequest(/q=zr&/);
    const aborted = page.waitForEvent('requestfailed', (request) => request.url().includes('q=zr&'));
    await box.fill('zr');
    await asked;
    await box.fill('');
    const rows = await typeAndSettle(page, 'rep');
    release();
    expect((await aborted).failure().errorText).toBe('net::ERR_ABORTED');
    expect(await rowsOf(page)).toEqual(rows.map(({ text }) => text));
  });

  it('has the answer for a likely next key before it is pressed, but not for long', async () => {
    const { page, box } = await openHost();
    await page.clock.setFixedTime(0);
    const asked = [];
    page.on('request', (request) => asked.push(/q=(\w*)&mode=instant/.exec(request.url())?.[1]));
    await typeAndSettle(page, 'secu');
    expect(asked).toContain('secur');
    await typeAndSettle(page, 'r');
    await page.clock.setFixedTime(5000);
    await typeAndSettle(page, 'i');
    expect(await box.inputValue()).toBe('securi');
    expect(asked.filter((q) => q === 'secur' || q === 'securi')).toEqual(['secur', 'securi', 'securi']);
  });

  it('drops a late answer from a backend that ignores the abort', async () => {
    const { page, box } = await openHost();
    await page.evaluate(() => {
      globalThis.answer = {};
      const suggest = ({ q }) =>
        new Promise((resolve) => {
          answer[q] = () => resolve({ suggestions: [{ text: `${q} answered`, count: 1 }] });
        });
      document.querySelector('docqac-suggest').backend = { suggest };
    });
    await box.pressSequentially('ab');
    await page.evaluate('answer.ab()');
    await page.evaluate('answer.a()');
    expect(await rowsOf(page)).toEqual(['ab answered']);
  });

  it('keeps the instant answer when the guided request fails', async () => {
    const { page, box } = await openHost();
    await page.route(/mode=guided/, (route) => route.abort());
    const failed = page.waitForEvent('requestfailed', (request) => request.url().includes('q=re&'));
    await box.fill('re');
    await failed;
    expect(await rowsOf(page)).toHaveLength(8);
  });

  it('says when there is no suggestion, and when a search finds nothing', async () => {
    const { box, notice } = await openHost();
    await box.fill('zzqqxx');
    await eventually(notice).toMatch(/^No suggestions/);
    await box.press('Enter');
    await eventually(notice).toMatch(/^Nothing matches/);
  });

  it.each([{ token: 'wrong' }, { document: 'absent' }])(
    'says that there is no access, given %o',
    async (properties) => {
      const { box, notice } = await openHost(properties);
      await box.focus();
      await eventually(notice).toMatch(/^You do not have access/);
    },
  );

  it('says that a new collection is empty, not that it is forbidden', async () => {
    const { box, notice } = await openHost({ collection: 'unwritten', document: '' });
    await box.focus();
    await eventually(notice).toBe('There are no documents here yet.');
  });

  it("takes a size past the server's limit as that limit", async () => {
    const { page, box } = await openHost({ size: 60 });
    await box.fill('t');
    await eventually(async () => (await rowsOf(page)).length).toBeGreaterThan(8);
  });

  it('searches for what was typed, wherever the pointer rests, and starts a new query with the next letter', async () => {
    const { page, box } = await openHost();
    await typeAndSettle(page, 're');
    await page.getByRole('option').nth(2).hover();
    const asked = page.waitForRequest(/passages\?/);
    await page.keyboard.press('Enter');
    expect(new URL((await asked).url()).searchParams.get('q')).toBe('re');
    await page.keyboard.type('dep');
    expect(await box.inputValue()).toBe('dep');
  });

  it('takes old suggestions down when the server hangs', async () => {
    const { page, box, notice } = await openHost();
    await page.clock.install();
    await typeAndSettle(page, 're');
    await page.route(/suggest\?/, () => {});
    const asked = page.waitForRequest(/q=deposit/);
    await box.fill('deposit');
    await asked;
    await page.clock.fastForward(15_000);
    await eventually(notice).toMatch(/^Search is unavailable/);
    expect(await rowsOf(page)).toEqual([]);
  });

  it('says that a document is still being indexed, then suggests without another key press', async () => {
    const { page, box, notice } = await openHost();
    const json = { error: { code: 'still_indexing', message: 'Not yet.' } };
    await page.route(/suggest\?/, (route) => route.fulfill({ status: 409, json }));
    await box.fill('re');
    await eventually(notice).toMatch(/still being indexed/);
    await page.unrouteAll();
    await eventually(() => rowsOf(page)).toHaveLength(8);
  });

  it('asks a token function once, and again when its token is refused', async () => {
    const { page } = await openHost();
    const claims = { sub: 'ada', collection: 'default', documents: ['lease'] };
    const tokens = await Promise.all([signToken(claims, SIGNING_KEY, -60), signToken(claims, SIGNING_KEY)]);
    await page.evaluate((given) => {
      globalThis.asked = 0;
      document.querySelector('docqac-suggest').token = async () => given[asked++];
    }, tokens);
    await page.getByRole('combobox').focus();
    await eventually(() => rowsOf(page)).toHaveLength(8);
    expect(await typeAndSettle(page, 'rent')).not.toEqual([]);
    expect(await page.evaluate('asked')).toBe(2);
  });

  it('shows markup in a logged query as text', async () => {
    const { page, box } = await openHost();
    const query = 'rent <i>tenant</i>';
    for (const user of ['a', 'b', 'c'])
      await docqac.send('POST', 'default/queries', { query, document: 'lease', user });
    await eventually(async () => {
      await box.fill('rent <i');
      return rowsOf(page);
    }).toContain(query);
    expect(await page.locator('i').count()).toBe(0);
  });

  it('mirrors its layout for right-to-left text', async () => {
    const { page } = await openHost({ document: 'he', dir: 'rtl' });
    await typeAndSettle(page, 'חו');
    const left = async (part) => (await page.getByRole('option').first().locator(part).boundingBox()).x;
    expect(await left('[part=count]')).toBeLessThan(await left('bdi'));
  });

  it.each(['light', 'dark'])('has no accessibility violation, %s', async (colorScheme) => {
    const { page, box, notice } = await openHost({}, { colorScheme });
    await typeAndSettle(page, 're');
    await box.press('ArrowDown');
    expect(await axeViolations(page)).toEqual([]);
    await box.fill('zzqqxx');
    await eventually(notice).not.toBe('');
    expect(await axeViolations(page)).toEqual([]);
  });

  it('takes properties that were set before its script loaded', async () => {
    const { page } = await openHost();
    await page.evaluate(
      (given) => {
        // A document with no window knows no custom elements.
        const early = document.implementation.createHTMLDocument().createElement('docqac-suggest');
        document.querySelector('docqac-suggest').replaceWith(Object.assign(early, given));
      },
      { endpoint: docqac.url, document: 'lease', token: READ_KEY, size: 3, messages: { topics: 'Themen' } },
    );
    await page.getByRole('combobox').focus();
    await eventually(() => page.getByRole('listbox', { name: 'Themen' }).getByRole('option').count()).toBe(3);
  });

  it('takes its colours from CSS variables', async () => {
    const { page, box } = await openHost();
    await page.evaluate("document.body.style.setProperty('--docqac-background', 'rgb(1, 2, 3)')");
    expect(await box.evaluate((input) => getComputedStyle(input).backgroundColor)).toBe('rgb(1, 2, 3)');
  });

  it('works inside React, and follows a change of document', async () => {
    const page = await openPage(`${site.url}/react`);
    for (const [document, query] of [
      ['lease', 'rent'],
      ['ja', '契約'],
    ]) {
      await page.evaluate((props) => render(props), { endpoint: docqac.url, document });
      await page.locator(`[document=${document}] input`).fill(query);
      await page.keyboard.press('Enter');
      await eventually(() => page.locator('output').textContent()).toBe(`${query} in ${document}`);
    }
  });

  it('says when the server has gone away, and recovers when it is back', async () => {
    const { page, box, notice } = await openHost();
    await typeAndSettle(page, 'r');
    await docqac.stop();
    await box.fill('ins');
    await eventually(notice).toMatch(/^Search is unavailable/);
    expect(await rowsOf(page)).toEqual([]);
    docqac = await start({ data: docqac.data, port: new URL(docqac.url).port });
    expect(await typeAndSettle(page, 'u')).not.toEqual([]);
  });
});
