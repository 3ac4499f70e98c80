import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** These keep it from making connections of its own. Playwright gives each launch a new, empty profile. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function findChromium(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.DOCQAC_TEST_CHROMIUM || onPath.find((path) => existsSync(path));
}

/** Playwright turns the back/forward cache off, as its `goBack` waits for a load that a restored page does not make. */
export function launchChromium({ hasBackForwardCache = false } = {}): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium was not found. Put it on PATH, or set DOCQAC_TEST_CHROMIUM.');
  const ignoreDefaultArgs = hasBackForwardCache ? ['--disable-back-forward-cache'] : [];
  return chromium.launch({ executablePath, headless: true, args: FLAGS, ignoreDefaultArgs });
}
