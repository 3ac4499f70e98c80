import { relative, resolve } from 'node:path';
import type { Plugin } from 'esbuild';

const LAZY = 'lazy';

/**
 * Keeps what `roots` import in one chunk. esbuild makes a chunk for each set of entry points that share a module, and Node
 * spends a millisecond on each, so every dynamic import is given the roots as dependencies too.
 */
export function startUpChunk(roots: readonly string[]): Plugin {
  const imports = roots.map((root) => `import ${JSON.stringify(resolve(root))};`).join('\n');
  return {
    name: 'start-up-chunk',
    setup(build) {
      build.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
        kind === 'dynamic-import' ? { path: relative('.', resolve(resolveDir, path)), namespace: LAZY } : undefined,
      );
      build.onLoad({ filter: /./, namespace: LAZY }, ({ path }) => ({
        contents: `${imports}\nexport * from ${JSON.stringify(resolve(path))};`,
        resolveDir: '.',
      }));
    },
  };
}
