import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Runs `use` with a private temporary folder. It holds users' queries, so it is removed even after an interrupt. */
export async function withScratch<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'docqac-train-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const interrupt = (signal: NodeJS.Signals): never => process.exit(128 + constants.signals[signal]);
  process.once('exit', remove);
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    return await use(folder);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    process.off('exit', remove);
    remove();
  }
}
