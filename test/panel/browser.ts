import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { describeUnlessMissing } from '../support/needs.js';
import { findChromium, launchChromium } from '../support/programs/chromium.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Waits for a value to meet an expectation, for as long as a busy machine may need. */
export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });

/** A suite with one browser. It is given a function that opens a page; a script error in a page fails the test. */
export function describeInBrowser(name, suite, launchOptions?) {
  describeUnlessMissing(findChromium() ? undefined : 'chromium', name, () => {
    let browser;
    const errors = [];
    beforeAll(async () => {
      browser = await launchChromium(launchOptions);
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
