// From key press to painted suggestions, on the reading page in Chromium over loopback.
// Usage: npx tsx bench/panel.ts [FILE] [QUERIES]
import { basename } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import type { ReadingResponse } from '../src/core/page-wire.js';
import type { SuggestResponse } from '../src/core/wire.js';
import { quantile } from '../src/eval/statistics.js';
import { builtFile } from '../src/server/built-files.js';
import { launchChromium } from '../test/support/programs/chromium.js';
import {
  hardware,
  median,
  printTable,
  type RunningServer,
  runCli,
  scratchFolder,
  startServer,
  timed,
} from './harness.js';

interface Sample {
  paintedMs: number;
  /** Whether the answer had been fetched before the key was pressed. */
  wasForeseen: boolean;
}

const KEYS_PER_QUERY = 10;
/** A brisk typist. The spread keeps key presses from falling in step with the display's frames. */
const KEY_INTERVAL_MS = { least: 120, spread: 50 };
const MODEL_WAIT_SECONDS = 60;

/**
 * Runs in the page. A sample starts at the key event's own time stamp, and ends in the first task after the frame
 * in which the list has changed.
 */
const PROBE = `
  globalThis.samples = [];
  let pressedMs, fetches;
  const fetchAnswer = fetch;
  globalThis.fetch = (...request) => (fetches++, fetchAnswer(...request));
  addEventListener('keydown', ({ key, ctrlKey, metaKey, timeStamp }) => {
    [pressedMs, fetches] = [key.length === 1 && !ctrlKey && !metaKey ? timeStamp : undefined, 0];
  }, true);
  new MutationObserver(() => {
    if (pressedMs === undefined) return;
    const [startMs, wasForeseen] = [pressedMs, fetches === 0];
    pressedMs = undefined;
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => samples.push({ paintedMs: performance.now() - startMs, wasForeseen });
      port2.postMessage(null);
    });
  }).observe(document.querySelector('docqac-suggest').shadowRoot, { childList: true, subtree: true });
`;

/** Headings from all over the document, without their numbers: what is typed owes nothing to the suggester. */
async function queriesFrom({ client }: RunningServer, id: string, count: number): Promise<string[]> {
  const { text = '', blocks } = await client.json<ReadingResponse>(`/v1/default/page/document?id=${id}`);
  const headings = blocks
    .filter(({ kind }) => kind === 'heading')
    .map(({ start, end }) =>
      text
        .slice(start, end)
        .replace(/^\P{L}+/u, '')
        .toLowerCase()
        .slice(0, KEYS_PER_QUERY),
    );
  const typeable = [...new Set(headings)].filter((heading) => /^[ -~]+$/.test(heading));
  if (typeable.length === 0) throw new Error('The document has no heading in ASCII to type. Choose another.');
  return Array.from({ length: count }, (_, n) => typeable[Math.floor((n * typeable.length) / count)]);
}

/** The model competes with the browser for the cores, so it must be running. */
async function waitForModel({ client }: RunningServer, id: string): Promise<void> {
  for (let second = 0; second < MODEL_WAIT_SECONDS; second++) {
    if ((await client.json<SuggestResponse>(`/v1/default/suggest?q=a&document=${id}`)).mode === 'guided') return;
    await pause(1000);
  }
  throw new Error('The server gives no guided answer. Run "docqac models pull" first.');
}

async function typeQueries(page: Page, queries: string[]): Promise<Sample[]> {
  await page.evaluate(PROBE);
  for (const query of queries) {
    for (const key of [...query, 'ControlOrMeta+A', 'Backspace']) {
      await pause(KEY_INTERVAL_MS.least + Math.random() * KEY_INTERVAL_MS.spread);
      await page.keyboard.press(key);
    }
  }
  return page.evaluate('samples');
}

function rowOf(name: string, samples: Sample[], target = ''): (string | number)[] {
  const times = samples.map(({ paintedMs }) => paintedMs);
  return [name, String(times.length), median(times), quantile(times, 0.95), target];
}

const [file = 'samples/lease.md', queryCount = '40'] = process.argv.slice(2);
const id = encodeURIComponent(basename(file));
const data = scratchFolder();
await runCli(['ingest', file, '--data', data]);
const server = await startServer(['--data', data]);
await waitForModel(server, id);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const openMs = await timed(async () => {
  await page.goto(`${server.url}/?document=${id}&view=text`);
  await page.locator('article .text p').first().waitFor();
});
const samples = await typeQueries(page, await queriesFrom(server, id, Number(queryCount)));

console.log(`${basename(file)}, Chromium ${browser.version()} without a GPU, ${hardware()}\n`);
printTable(
  ['Key press to painted suggestions', 'Key presses', 'Median, ms', 'p95, ms', 'Target'],
  [
    rowOf('All keys', samples, 'median of 16 ms'),
    rowOf(
      'Keys whose answer was fetched ahead',
      samples.filter(({ wasForeseen }) => wasForeseen),
    ),
    rowOf(
      'Other keys',
      samples.filter(({ wasForeseen }) => !wasForeseen),
    ),
  ],
);
printTable(
  ['Measure', 'Value', 'Target'],
  [
    ['Opening the document, ms (one run)', openMs, ''],
    ["The element's script, gzipped, KB", gzipSync(builtFile('panel/docqac-suggest.js')).length / 1000, 'under 10'],
  ],
);
await browser.close();
await server.stop();
