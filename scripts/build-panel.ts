import { cpSync, readFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';

const BROWSER: BuildOptions = { minify: true, format: 'iife', target: 'es2023' };

const licenceOf = (name: string): string => `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE.md`, 'utf8')}*/`;

const BUNDLES: BuildOptions[] = [
  {
    ...BROWSER,
    entryPoints: { 'panel/docqac-suggest': 'src/panel/element.ts', 'kibana/public': 'src/panel/kibana/public.ts' },
    // These style their own shadow roots.
    loader: { '.css': 'text' },
  },
  {
    ...BROWSER,
    entryPoints: [
      ...['page.ts', 'page.css', 'index.html', 'icon.svg'].map((name) => `src/panel/page/${name}`),
      ...['admin.ts', 'admin.css', 'admin.html'].map((name) => `src/panel/admin/${name}`),
    ],
    entryNames: 'panel/[name]',
    loader: { '.html': 'copy', '.svg': 'copy' },
  },
  {
    entryPoints: { 'kibana/server': 'src/server/kibana/plugin.ts' },
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    // Kibana installs no dependencies, so these two travel inside the plugin.
    footer: { js: ['jose', 'lru-cache'].map(licenceOf).join('\n') },
    external: ['@kbn/config-schema'],
  },
];

/** Where the reading page finds each part of PDF.js. The legacy build also runs in browsers that are a few years old. */
const VIEWER_FILES = {
  'build/pdf.min.mjs': 'legacy/build/pdf.min.mjs',
  'build/pdf.worker.min.mjs': 'legacy/build/pdf.worker.min.mjs',
  LICENSE: 'LICENSE',
  iccs: 'iccs',
  standard_fonts: 'standard_fonts',
  wasm: 'wasm',
};

export async function buildPanel(): Promise<void> {
  for (const [to, from] of Object.entries(VIEWER_FILES)) {
    cpSync(`node_modules/pdfjs-dist/${from}`, `dist/panel/pdfjs/${to}`, { recursive: true });
  }
  await Promise.all(BUNDLES.map((bundle) => build({ ...bundle, bundle: true, outdir: 'dist', logLevel: 'warning' })));
}
