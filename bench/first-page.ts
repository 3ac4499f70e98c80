// From opening a PDF on the reading page to its drawn first page, in Chromium over loopback.
// Usage: npx tsx bench/first-page.ts SHORT.pdf LONG.pdf
import { basename } from 'node:path';
import { launchChromium } from '../test/support/programs/chromium.js';
import { hardware, median, printTable, runCli, scratchFolder, startServer, timed } from './harness.js';

const ROUNDS = 7;

const files = process.argv.slice(2);
const data = scratchFolder();
await runCli(['ingest', ...files, '--data', data, '--lexical-only']);
const server = await startServer(['--data', data]);
const browser = await launchChromium();
const times = files.map((): number[] => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [n, file] of files.entries()) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const ms = await timed(async () => {
      await page.goto(`${server.url}/?document=${encodeURIComponent(basename(file))}&view=pdf`);
      await page.locator('.pdf-page.drawn:first-child').waitFor();
    });
    times[n].push(ms);
    await page.close();
  }
}

console.log(`Chromium ${browser.version()} without a GPU, ${hardware()}\n`);
printTable(
  ['File', 'Median, ms', 'Times the first'],
  files.map((file, n) => [basename(file), median(times[n]), median(times[n]) / median(times[0])]),
);
await browser.close();
await server.stop();
