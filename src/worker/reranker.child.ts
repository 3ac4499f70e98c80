import type { Reporter } from '../core/progress.js';
import { serveParent } from '../infra/child-process.js';
import { CrossEncoder } from '../model/cross-encoder.js';
import { type Embedder, loadEmbedder } from '../model/embedder.js';
import type { RerankerFunctions } from '../search/reranking/reranker-process.js';

let embedder: Embedder;
let crossEncoder: CrossEncoder;

const reporter: Reporter = {
  progress: (progress) => void parent.progress.asEvent(progress),
  notice: (message) => void parent.notice.asEvent(message),
};

const parent = serveParent<Reporter>({
  async load(settings) {
    crossEncoder = await CrossEncoder.load(settings, reporter);
    embedder = await loadEmbedder(settings, reporter);
    return embedder.name;
  },

  embed: (query) => embedder.embed([query]),

  async score(query, passages, untilMs) {
    const scores: number[] = [];
    for (const passage of passages) {
      if (Date.now() >= untilMs) break;
      scores.push(await crossEncoder.score(query, passage));
    }
    return scores;
  },
} satisfies RerankerFunctions);
