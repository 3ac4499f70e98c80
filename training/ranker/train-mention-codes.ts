// Makes the mention codes' weights in weights/, after the ranker's network. See docs/internals/weights.md.
//   npx tsx training/ranker/train-mention-codes.ts BOOKS_FOLDER [PYTHON]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { SILENT } from '../../src/core/progress.js';
import { readDocuments } from '../../src/eval/dataset.js';
import { shuffled } from '../../src/eval/random.js';
import { bufferOf } from '../../src/index/bytes.js';
import { decodeOutline } from '../../src/index/chunks.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { CODE_SIZE, MENTION_CODES_FILE } from '../../src/ingest/phrases/mention-codes.js';
import { scorePhrases } from '../../src/ingest/phrases/rank-phrases.js';
import { NETWORK_FILE, readWeights } from '../../src/ingest/phrases/ranker.js';
import { MENTION_SIZE, Shortlist } from '../../src/ingest/phrases/shortlist.js';
import { embedChunks } from '../../src/ingest/stages/chunk-embedding.js';
import { compileRetrieval } from '../../src/ingest/stages/retrieval-blobs.js';
import { loadEmbedder } from '../../src/model/embedder.js';
import { tokenise } from '../../src/text/tokens.js';

const CHAPTERS = 24;
const CHARACTERS = 15_000;

const [books, python = 'python3'] = process.argv.slice(2);
const embedder = await loadEmbedder(resolveSettings(), SILENT, { forChunks: true });
const states: Float32Array[] = [];
for (const { id, title, text: whole } of shuffled(await readDocuments(books), 1, ({ id }) => id).slice(0, CHAPTERS)) {
  const text = whole.slice(0, CHARACTERS);
  const tokens = tokenise(text);
  const { chunks } = decodeOutline(compileRetrieval(tokens).chunks);
  const shortlist = new Shortlist(scorePhrases(tokens, { title }), chunks);
  await embedChunks({ id, texts: chunks.textsIn(text), embedder, reporter: SILENT, shortlist });
  states.push(new Float32Array(shortlist.states));
}

const tensors = fromBinary(ModelProtoSchema, readWeights(NETWORK_FILE)).graph?.initializer ?? [];
const folder = mkdtempSync(join(tmpdir(), 'docqac-codes-'));
const write = (name: string, width: number | bigint, parts: Uint8Array[]): void =>
  writeFileSync(join(folder, `${name}.${width}`), Buffer.concat(parts));
try {
  write('states', MENTION_SIZE, states.map(bufferOf));
  write('size', 1, [bufferOf(Float32Array.of(CODE_SIZE))]);
  for (const layer of ['token', 'mention']) {
    const members = tensors
      .filter(({ name }) => name.endsWith(`.${layer}.weight`))
      .sort((a, b) => a.name.localeCompare(b.name));
    write(
      layer,
      members[0].dims[1],
      members.map(({ rawData }) => rawData),
    );
  }
  execFileSync(python, ['training/fit_mention_codes.py', folder, join('weights', MENTION_CODES_FILE)], {
    stdio: 'inherit',
  });
} finally {
  rmSync(folder, { recursive: true });
}
