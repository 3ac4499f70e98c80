import { readFileSync } from 'node:fs';
import { chunkTokeniser } from './chunk-tokens.js';
import { EMBEDDING_SIZE, type Embedder, scaleToUnit } from './embedding.js';
import { chunkEncoderGraph, inputsOf, MiniLmExport, TEXTS_A_RUN } from './graph/chunk-encoder.js';
import type { Precision } from './graph/layers.js';
import { fastestPrecision } from './graph/probe.js';
import { openSession } from './runtime.js';
import { weightsPath } from './weights.js';
import type { WordEncoder } from './word-encoder.js';

export const RANGES_FILE = 'embedder-ranges.json';
/** Raise it when the code or the ranges would give a text other results. */
const VERSION = 1;

/** MiniLM's own weights in a quicker graph. Its vectors compare with those of the published graph, which embeds the queries. */
export async function loadChunkEncoder(
  name: string,
  miniLm: Uint8Array,
  words: WordEncoder,
  precision?: Precision,
): Promise<Embedder> {
  const ranges = JSON.parse(readFileSync(weightsPath(RANGES_FILE), 'utf8'));
  const session = await openSession(
    chunkEncoderGraph(new MiniLmExport(miniLm), ranges, precision ?? (await fastestPrecision())),
  );
  const tokenise = chunkTokeniser(words);
  return {
    name,
    recipe: `${name} ${VERSION}`,
    hasTokenStates: true,
    async embed(texts, onStates) {
      const rows = new Float32Array(texts.length * EMBEDDING_SIZE);
      for (let first = 0; first < texts.length; first += TEXTS_A_RUN) {
        const batch = texts.slice(first, first + TEXTS_A_RUN).map(tokenise);
        const outputs = await session.run(inputsOf(batch.map(({ tokens }) => tokens)));
        const [embeddings, states] = [outputs.embeddings.data as Float32Array, outputs.states.data as Int8Array];
        rows.set(embeddings.subarray(0, batch.length * EMBEDDING_SIZE), first * EMBEDDING_SIZE);
        let end = 0;
        for (const [n, { tokens, starts }] of batch.entries()) {
          const start = end;
          end += tokens.length * EMBEDDING_SIZE;
          onStates?.(first + n, { starts, rows: states.subarray(start, end) });
        }
      }
      return scaleToUnit(rows);
    },
  };
}
