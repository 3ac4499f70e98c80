// The whole process of an instant suggestion, beside one that does nothing.
//   npx tsx bench/start-up.ts EVAL_FOLDER
import { execFileSync } from 'node:child_process';
import { readDataset } from '../src/eval/dataset.js';
import { reportComparisons } from './comparison.js';
import { fileOf } from './corpus.js';
import { CLI, median, runCli, scratchFolder, timed } from './harness.js';

const RUNS = 30;

const { documents, cases } = await readDataset(process.argv[2]);
const data = scratchFolder();
await runCli(['ingest', fileOf(documents), '--data', data, '--lexical-only']);

// Extra certificates make every Node process start slowly, which would flatter the ratio.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
const run = (...args: string[]): Promise<number> => timed(() => execFileSync(process.execPath, args, { env }));
const own: number[] = [];
const bare: number[] = [];
for (let n = 0; n < RUNS; n++) {
  const { query, document } = cases[Math.floor((n * cases.length) / RUNS)];
  own.push(
    await run(CLI, 'suggest', '--document', document, '--mode', 'instant', '--data', data, '--', query.slice(0, 3)),
  );
  bare.push(await run('-e', ''));
}
const what = 'instant on the command line, whole process';
reportComparisons([
  { what, peerName: '`node -e ""`', own: median(own), peer: median(bare), unit: 'ms', target: 1 / 3 },
]);
