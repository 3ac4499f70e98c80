import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

/** The files in which a text can be read. Another process looks, since closing a file here would drop SQLite's locks. */
export function filesHolding(folder, text) {
  const { stdout, status } = spawnSync('grep', ['-lF', text, ...readdirSync(folder)], {
    cwd: folder,
    encoding: 'utf8',
  });
  if (status !== 0 && status !== 1) throw new Error(`grep failed in ${folder}.`);
  return stdout.split('\n').filter(Boolean);
}
