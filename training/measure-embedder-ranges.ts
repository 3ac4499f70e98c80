// Makes the chunk encoder's ranges in weights/. See docs/internals/weights.md.
//   npx tsx training/measure-embedder-ranges.ts BOOKS_FOLDER
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { SILENT } from '../src/core/progress.js';
import { readDocuments } from '../src/eval/dataset.js';
import { quantile } from '../src/eval/statistics.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { splitIntoChunks } from '../src/ingest/stages/chunking.js';
import { RANGES_FILE } from '../src/model/chunk-encoder.js';
import { chunkTokeniser } from '../src/model/chunk-tokens.js';
import { publishedInputsOf } from '../src/model/embedder.js';
import { EMBEDDER_FILES, EMBEDDER_GRAPH, fetchModel } from '../src/model/files.js';
import { LAYERS, MiniLmExport, RANGED_MODULES } from '../src/model/graph/chunk-encoder.js';
import { openSession } from '../src/model/runtime.js';
import { WordEncoder } from '../src/model/word-encoder.js';
import { tokenise } from '../src/text/tokens.js';

/** The share of texts whose values all fit in a range. Wider ranges have coarser steps, which costs more than clipping. */
const COVERED = 0.8;
/** One chunk of each document is read, from about this far in. */
const CHARACTERS = 3000;

const settings = resolveSettings();
const folder = await fetchModel(settings.embedder, EMBEDDER_FILES, settings, SILENT);
const model = readFileSync(join(folder, EMBEDDER_GRAPH));
const source = new MiniLmExport(model);
const names = Array.from({ length: LAYERS }, (_, layer) =>
  RANGED_MODULES.map((module) => source.operandsOf(`encoder.layer.${layer}.${module}`).input),
).flat();
// Protocol buffers merge messages that are laid end to end, so this adds outputs to the model.
const outputs = toBinary(
  ModelProtoSchema,
  create(ModelProtoSchema, { graph: { output: names.map((name) => ({ name })) } }),
);
const session = await openSession(Buffer.concat([model, outputs]));
const tokensOf = chunkTokeniser(await WordEncoder.load(folder));

const seen = names.map(() => ({ depths: [] as number[], heights: [] as number[] }));
for (const { text } of await readDocuments(process.argv[2])) {
  const chunk = splitIntoChunks(tokenise(text.slice(0, CHARACTERS))).at(-2);
  if (!chunk) continue;
  const results = await session.run(publishedInputsOf(tokensOf(text.slice(...chunk.span)).tokens));
  for (const [n, name] of names.entries()) {
    const values = results[name].data as Float32Array;
    seen[n].depths.push(-values.reduce((least, value) => Math.min(least, value), 0));
    seen[n].heights.push(values.reduce((most, value) => Math.max(most, value), 0));
  }
}
const bound = (values: number[]): number => Number(quantile(values, COVERED).toFixed(2));
const ranges = seen.map(({ depths, heights }) => [-bound(depths), bound(heights)]);
writeFileSync(join('weights', RANGES_FILE), `${JSON.stringify(ranges)}\n`);
