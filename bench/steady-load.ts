// A process that sends requests at a steady rate, whether or not earlier ones have been answered. Each load has its own,
// so that a probe's timings do not include the wait behind a flood in the same event loop.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Mode } from '../src/core/wire.js';
import { HttpClient } from './harness.js';
import { type Keystroke, press, type Timing } from './typists.js';

export interface SteadyLoad {
  url: string;
  keystrokes: Keystroke[];
  mode: Mode;
  perSecond: number;
  seconds: number;
}

const CONNECTIONS = 256;
const MOST_OUTSTANDING = 4000;
/** Not timed: this process is still compiling its code and opening connections. */
const LEAD_IN_SECONDS = 2;

const [{ url, keystrokes, mode, perSecond, seconds }] = (await once(process, 'message')) as [SteadyLoad];
const client = new HttpClient(url, CONNECTIONS);
const answers: Promise<Timing | undefined>[] = [];
let answered = 0;
// The connections are opened first: a busy Node server accepts only one in each turn of its event loop.
await Promise.all(Array.from({ length: CONNECTIONS }, () => client.json('/health')));
const start = performance.now();
while (performance.now() - start < 1000 * (LEAD_IN_SECONDS + seconds)) {
  const due = Math.min(((performance.now() - start) * perSecond) / 1000, answered + MOST_OUTSTANDING);
  while (answers.length < due) {
    const answer = press(client, keystrokes[answers.length % keystrokes.length], mode).catch(() => undefined);
    answers.push(answer.finally(() => answered++));
  }
  await sleep(1000 / perSecond);
}
const timings = (await Promise.all(answers)).slice(LEAD_IN_SECONDS * perSecond);
await client.close();
process.send?.(timings, () => process.disconnect());
