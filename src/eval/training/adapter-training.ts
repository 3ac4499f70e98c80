import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { DocqacError } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import { ADAPTER_FORMAT } from '../../model/adapter.js';
import { writeAtomically } from '../../model/atomic-file.js';
import type { Checkpoint } from '../../model/checkpoint.js';
import type { Embedder } from '../../model/embedder.js';
import { stepsOf, type TrainingExample } from './export.js';
import { runScript } from './python.js';
import type { Random } from './random.js';

export interface Training {
  base: Checkpoint;
  embedder: Embedder;
  python: string;
  random: Random;
  reporter: Reporter;
  /** The adapter to continue training from. */
  start?: string;
}

/** Continued training uses a lower learning rate, so that the adapter keeps what it had learned. */
const PEAK_RATE = { fresh: 3e-3, continued: 1.5e-3 };

const folderOf = ({ weights }: Checkpoint): string => dirname(weights.path);

/** Writes the steps file, and returns how many steps it has. */
async function exportSteps(examples: readonly TrainingExample[], training: Training, path: string): Promise<number> {
  const { tokeniser } = training.base;
  await writeFile(path, `${JSON.stringify(tokeniser.keyTokens)}\n`);
  let done = 0;
  for await (const step of stepsOf(examples, { ...training, tokeniser })) {
    await appendFile(path, `${JSON.stringify(step)}\n`);
    training.reporter.progress({ task: 'Exporting', unit: 'steps', done: ++done });
  }
  if (done > 0) return done;
  throw new DocqacError(
    'invalid_input',
    `${training.base.name} can spell none of the queries. Train on queries in Latin letters.`,
  );
}

/** Trains an adapter in one pass over the examples. Put `path` in a scratch folder: the steps are left beside it. */
export async function trainAdapter(
  examples: readonly TrainingExample[],
  training: Training,
  path: string,
): Promise<void> {
  const { base, python, start, reporter } = training;
  const rate = start ? PEAK_RATE.continued : PEAK_RATE.fresh;
  const steps = `${path}.jsonl`;
  const total = await exportSteps(examples, training, steps);
  const metadata = JSON.stringify({ format: String(ADAPTER_FORMAT), base: base.name });
  const flags = { model: folderOf(base), steps, rate, metadata, out: path, ...(start && { start }) };
  await runScript(python, 'train_adapter.py', flags, (line) =>
    reporter.progress({ task: 'Training', unit: 'steps', done: Number(line), total }),
  );
}

/** Copies an adapter, with more in its metadata, into place: whole or not at all. */
export async function installAdapter(from: string, to: string, metadata: Record<string, string> = {}): Promise<void> {
  const file = await readFile(from);
  const dataStart = 8 + Number(file.readBigUInt64LE());
  const header = JSON.parse(file.toString('utf8', 8, dataStart));
  const json = Buffer.from(JSON.stringify({ ...header, __metadata__: { ...header.__metadata__, ...metadata } }));
  const padding = Buffer.alloc(-json.length & 7, ' ');
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length + padding.length));
  await writeAtomically(to, (partial) =>
    writeFile(partial, [length, json, padding, file.subarray(dataStart)], { flush: true }),
  );
}
