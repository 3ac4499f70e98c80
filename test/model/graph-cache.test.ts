import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { storedGraphs } from '../../src/model/graph-cache.js';
import { scratchFolder } from '../support/scratch.js';

it("keeps graphs whose weights lost their time's fraction, as in an image, but not those of newer weights", async () => {
  const models = scratchFolder();
  const path = join(models, 'model.safetensors');
  writeFileSync(path, 'weights');
  const recipe = { name: 'toy', weights: { path }, parts: ['only'], build: () => ({ only: new Uint8Array(1) }) };
  const built = [];
  for (const seconds of [1_700_000_000.75, 1_700_000_000, 1_700_000_001]) {
    utimesSync(path, seconds, seconds);
    built.push((await storedGraphs(recipe, { models }, SILENT)).wasStored);
  }
  expect(built).toEqual([true, false, true]);
});
