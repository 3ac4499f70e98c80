/**
 * From key press to painted suggestions, on the reading page in Chromium over loopback.
 *
 *     npx tsx src/eval/benchmarks/panel.ts [FILE] [QUERIES]
 */
import { basename } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import type { SuggestResponse } from '../../core/wire.js';
import { builtFile } from '../../service/built-files.js';
import { launchChromium } from './chromium.js';
import { hardware, median, printTable, quantile, runCli, scratchFolder, startServer, timed } from './harness.js';

const [file = 'samples/lease.md', queryCount = '40'] = process.argv.slice(2);
const KEYS_PER_QUERY = 8;
/** A brisk typist. The spread keeps key presses from falling in step with the display's frames. */
const KEY_INTERVAL_MS = { least: 120, spread: 50 };

/**
 * Runs in the page. A sample starts at the key event's own time stamp, and ends in the first task after the frame
 * in which the list has changed.
 */
const PROBE = `
  globalThis.samples = [];
  let pressedMs;
  const list = document.querySelector('docqac-suggest').shadowRoot.querySelector('[part=popup]');
  addEventListener('keydown', (event) => { pressedMs = event.timeStamp; }, true);
  new MutationObserver(() => {
    if (pressedMs === undefined) return;
    const [startMs, changedMs] = [pressedMs, performance.now()];
    pressedMs = undefined;
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => samples.push({ changed: changedMs - startMs, painted: performance.now() - startMs });
      port2.postMessage(null);
    });
  }).observe(list, { childList: true, subtree: true });
`;

async function typeQueries(page: Page, queries: string[]): Promise<{ changed: number; painted: number }[]> {
  await page.evaluate(PROBE);
  for (const query of queries) {
    await page.getByRole('combobox').fill('');
    for (const key of query.slice(0, KEYS_PER_QUERY)) {
      await pause(KEY_INTERVAL_MS.least + Math.random() * KEY_INTERVAL_MS.spread);
      await page.keyboard.type(key);
    }
    await pause(KEY_INTERVAL_MS.least);
  }
  return page.evaluate('samples');
}

const data = scratchFolder();
await runCli(['ingest', file, '--data', data]);
const server = await startServer(['--data', data]);
const scope = `document=${encodeURIComponent(basename(file))}`;

// The document's phrases under each letter in turn, so that most are not the first suggestion for what is typed.
const byLetter = await Promise.all(
  [...'abcdefghijklmnopqrstuvwxyz'].map((q) =>
    server.client.json<SuggestResponse>(`/v1/default/suggest?q=${q}&mode=instant&${scope}`),
  ),
);
const queries = byLetter
  .flatMap(({ suggestions }) => suggestions.map(({ text }, rank) => ({ text, rank })))
  .filter(({ text, rank }) => rank % 3 === 0 && /^[ -~]+$/.test(text))
  .sort((a, b) => a.rank - b.rank)
  .slice(0, Number(queryCount))
  .map(({ text }) => text.toLowerCase());

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const openMs = await timed(async () => {
  await page.goto(`${server.url}/?${scope}`);
  await page.locator('article .text p').first().waitFor();
});
await pause(10_000);
const { mode } = await server.client.json<SuggestResponse>(`/v1/default/suggest?q=a&${scope}`);
const samples = await typeQueries(page, queries);
const row = (name: string, values: number[], target: string): (string | number)[] => [
  name,
  median(values),
  quantile(values, 0.95),
  target,
];

console.log(
  `${basename(file)}: ${samples.length} key presses, ${mode} answers, Chromium ${browser.version()}, ${hardware()}\n`,
);
printTable(
  ['Measure', 'Median', 'p95', 'Target'],
  [
    row(
      'Key press to painted suggestions, ms',
      samples.map(({ painted }) => painted),
      '16 at the median',
    ),
    row(
      'Key press to changed list, ms',
      samples.map(({ changed }) => changed),
      '',
    ),
    ['Opening the document, ms (one run)', openMs, '', ''],
    ["The element's script, gzipped KB", gzipSync(builtFile('panel/docqac-suggest.js')).length / 1000, '', 'under 10'],
  ],
);
await browser.close();
await server.stop();
