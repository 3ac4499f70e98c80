import { type BuildOptions, build } from 'esbuild';

const BROWSER: BuildOptions = { bundle: true, minify: true, format: 'iife', target: 'es2022', logLevel: 'warning' };

export async function buildPanel(): Promise<void> {
  await Promise.all([
    build({
      ...BROWSER,
      entryPoints: { 'docqac-suggest': 'src/panel/element.ts' },
      outdir: 'dist/panel',
      loader: { '.css': 'text' },
    }),
    build({
      ...BROWSER,
      entryPoints: [{ in: 'src/panel/page/index.html', out: 'index' }],
      outdir: 'dist/panel',
      loader: { '.html': 'copy' },
    }),
  ]);
}
