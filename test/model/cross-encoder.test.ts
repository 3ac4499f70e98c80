import { expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { CrossEncoder } from '../../src/model/cross-encoder.js';

const model = await CrossEncoder.load(resolveSettings(), SILENT);
const QUESTION = 'How many people live in Berlin?';

it.each([
  ['Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.', 8.607],
  ['Berlin is well known for its museums.', -4.32],
])('gives the logit that PyTorch gives for %s', async (passage, logit) => {
  expect(Math.abs((await model.score(QUESTION, passage)) - logit)).toBeLessThan(0.2);
});

it('reads only the start of a long query or passage', async () => {
  const long = 'rent '.repeat(600);
  expect(await model.score(long, long)).toBe(await model.score(`${long} more`, `${long} more`));
});
