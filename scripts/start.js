// `npm start -- FILE...` builds docqac if its source has changed, then runs `docqac serve FILE...`.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** @type {(path: string) => number} */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const sources = ['src', 'scripts'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
);
// The panel is built last, so an interrupted build is stale too.
const builtAt = changedAt('dist/panel/docqac-suggest.js');
if ([...sources, 'package-lock.json'].some((path) => changedAt(path) > builtAt)) {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { stdio: 'inherit' });
}

// npm runs scripts at the package's root, but paths are meant from where the user stands.
process.chdir(process.env.INIT_CWD ?? '.');
process.argv.splice(2, 0, 'serve');
await import(new URL('../dist/cli.js', import.meta.url).href);
