import type { InferenceSession } from 'onnxruntime-node';
import { onnxRuntime, openSession } from '../../model/runtime.js';
import { FEATURE_NAMES } from './features/columns.js';
import { NETWORK_FILE, readWeights } from './ranker.js';
import { MENTION_SIZE, type Shortlist } from './shortlist.js';

/** The network's weight in a candidate's log-odds. The trees have the remaining weight. */
const NETWORK_SHARE = 0.7;
/** Runs are kept small, because ONNX Runtime never frees the memory of its largest one. */
const CANDIDATES_A_RUN = 500;

let session: Promise<InferenceSession> | undefined;

/** The logarithm of each candidate's odds, up to a constant. A score depends on no other candidate. */
async function scoresOf({ features, mentions, kinds, states }: Shortlist): Promise<number[]> {
  session ??= openSession(readWeights(NETWORK_FILE));
  const { Tensor } = onnxRuntime();
  const width = FEATURE_NAMES.length;
  const scores: number[] = [];
  for (let row = 0; scores.length < mentions.length; ) {
    const first = scores.length;
    const counts = mentions.slice(first, first + CANDIDATES_A_RUN);
    const rows = counts.reduce((sum, count) => sum + count, 0);
    const outputs = await (await session).run({
      features: new Tensor(features.subarray(first * width, (first + counts.length) * width), [counts.length, width]),
      mentions: new Tensor(counts),
      kinds: new Tensor(kinds.subarray(row, row + rows)),
      states: new Tensor(states.subarray(row * MENTION_SIZE, (row + rows) * MENTION_SIZE), [rows, MENTION_SIZE]),
    });
    scores.push(...(outputs.scores.data as Float32Array));
    row += rows;
  }
  return scores;
}

/** Redistributes the shortlist's odds, once all chunks are read. Their sum is kept, so other phrases are unaffected. */
export async function rescore(shortlist: Shortlist): Promise<void> {
  const { candidates } = shortlist;
  const blended = (await scoresOf(shortlist)).map(
    (score, n) => Math.exp(NETWORK_SHARE * score) * candidates[n].odds ** (1 - NETWORK_SHARE),
  );
  const scale = candidates.reduce((sum, { odds }) => sum + odds, 0) / blended.reduce((sum, odds) => sum + odds, 0);
  for (const [n, candidate] of candidates.entries()) candidate.odds = scale * blended[n];
}
