import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { buildPanel } from './build-panel.js';

const childProcesses = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.child.ts'))
  .map((path) => ({ in: join('src', path), out: basename(path, '.ts') }));

rmSync('dist', { recursive: true, force: true });

// Bundled because a command's start-up time is mostly module resolution; split so that each loads only what it runs.
await build({
  entryPoints: [
    { in: 'src/cli/main.ts', out: 'cli' },
    { in: 'src/service/library.ts', out: 'library' },
    ...childProcesses,
  ],
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
});
chmodSync('dist/cli.js', 0o755);
await buildPanel();

if (!process.argv.includes('--no-types')) {
  const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
  const flags = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--rootDir', 'src', '--outDir', 'dist/types'];
  for (const project of ['src', 'src/panel']) {
    execFileSync(process.execPath, [tsc, '-p', project, ...flags], { stdio: 'inherit' });
  }
}
