import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { findChromium, launchChromium } from '../../src/eval/benchmarks/chromium.js';
import { startCommand } from '../support/command.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const LEASE = readFileSync('samples/lease.md', 'utf8');

/** Waits for a value to meet an expectation, for as long as a busy machine may need. */
export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });

/** A suite with one browser. It is given a function that opens a page; a script error in a page fails the test. */
export function describeInBrowser(name, suite) {
  describeUnlessMissing(findChromium() ? undefined : 'chromium', name, () => {
    let browser;
    const errors = [];
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterEach(async () => {
      await Promise.all(browser.contexts().map((context) => context.close()));
      expect(errors.splice(0)).toEqual([]);
    });
    afterAll(() => browser?.close());
    suite(async (url, { before, ...options } = {}) => {
      const page = await browser.newPage(options);
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (line) => /Content Security Policy|Trusted/.test(line.text()) && errors.push(line.text()));
      await before?.(page);
      await page.goto(url);
      return page;
    });
  });
}

/** The real server, with no model: the panel treats both modes' answers alike, and the suites stay quick. */
export async function startDocqac(args = [], { adminKey, data = scratchFolder(), port = 0 } = {}) {
  const { child, output, finished } = startCommand(['serve', '--json', '--data', data, '--port', port, ...args], {
    env: { HF_HUB_OFFLINE: '1', DOCQAC_MODELS: scratchFolder(), DOCQAC_ADMIN_KEY: adminKey },
  });
  await Promise.race([once(child.stdout, 'data'), finished.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  const { url } = JSON.parse(output.stdout);
  const send = async (method, path, body) => {
    const headers = { 'content-type': 'application/json', ...(adminKey && { authorization: `Bearer ${adminKey}` }) };
    return (await fetch(`${url}/v1/${path}`, { method, headers, body: body && JSON.stringify(body) })).json();
  };
  return {
    url,
    data,
    send,
    async put(collection, { id, ...document }) {
      const path = `${collection}/documents/${encodeURIComponent(id)}`;
      await send('PUT', path, document);
      while ((await send('GET', path)).text !== document.text) await new Promise((resolve) => setTimeout(resolve, 25));
    },
    stop() {
      child.kill();
      return finished;
    },
  };
}

/** Another site, on loopback. */
export async function startSite(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

export async function axeViolations(page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate('axe.run({ preload: false })');
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(' ')}`);
}

export const rowsOf = (page) => page.getByRole('option').locator('bdi').allTextContents();

/** Types into the box, and waits until its last answer is on show. */
export async function typeAndSettle(page, text) {
  const value = (await page.getByRole('combobox').inputValue()) + text;
  const answered = page.waitForResponse((response) => {
    const query = new URL(response.url()).searchParams;
    return query.get('q') === value && query.get('mode') === 'guided';
  });
  await page.getByRole('combobox').pressSequentially(text);
  const { suggestions } = await (await answered).json();
  await eventually(() => rowsOf(page)).toEqual(suggestions.map((suggestion) => suggestion.text));
  return suggestions;
}
