import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { buildPanel } from './build-panel.js';
import { startUpChunk } from './start-up-chunk.js';

const folderOf = (name: string): string => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

const childProcesses = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.child.ts'))
  .map((path) => ({ in: join('src', path), out: basename(path, '.ts') }));

rmSync('dist', { recursive: true, force: true });

// Bundled because a command's start-up time is mostly module resolution; split so that each loads only what it runs.
const bundle = (options: BuildOptions): Promise<unknown> =>
  build({
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
    ...options,
  });

await bundle({ entryPoints: childProcesses });
await bundle({
  entryPoints: { library: 'src/server/library.ts' },
  plugins: [startUpChunk(['src/api/engine.ts', 'src/api/collection.ts'])],
});
await bundle({
  entryPoints: { cli: 'src/cli/main.ts' },
  plugins: [startUpChunk(['src/cli/session.ts', 'src/cli/command.ts'])],
});
chmodSync('dist/cli.js', 0o755);
// unpdf is PDF.js without its character maps, which many Chinese, Japanese and Korean files need.
cpSync(join(folderOf('pdfjs-dist'), 'cmaps'), 'dist/cmaps', { recursive: true });
await buildPanel();

if (!process.argv.includes('--no-types')) {
  const tsc = join(folderOf('typescript'), 'bin/tsc');
  const flags = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--rootDir', 'src', '--outDir', 'dist/types'];
  for (const project of ['src', 'src/panel']) {
    execFileSync(process.execPath, [tsc, '-p', project, ...flags], { stdio: 'inherit' });
  }
  // The declarations use Node's types, which a user's compiler loads only when told to.
  const entry = 'dist/types/server/library.d.ts';
  writeFileSync(entry, `/// <reference types="node" />\n${readFileSync(entry, 'utf8')}`);
}
