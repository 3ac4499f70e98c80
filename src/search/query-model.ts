import { DEFAULT_DECODING, type Decoding } from '../decoder/guided/decoding.js';
import { type GuidedAnswer, type GuidedRequest, guidedCandidates } from '../decoder/guided/guided-decoder.js';
import { loadRanking, type Ranking } from '../decoder/guided/ranking.js';
import { createSpelling, type Spelling } from '../decoder/guided/spelling.js';
import { Lstm } from '../model/lstm.js';
import type { TokenTree } from '../model/token-tree.js';
import type { StoredQueryModel } from '../store/query-models.js';

/** A word takes several of its few subwords, and a step is cheap. */
const DECODING: Decoding = {
  ...DEFAULT_DECODING,
  steps: 8,
  beams: 8,
  margin: 4,
  leastExtension: 0.02,
  leastShare: { generated: 0.01, proposed: 0 },
};
/** A tree that outgrows this starts again. */
const MOST_TREE_BYTES = 8 * 2 ** 20;

/** The guided path with a collection's own LSTM in place of the transformer. Requests may overlap. */
export class QueryModel {
  readonly #spelling: Spelling;
  /** The model has no context, so one tree serves every document. */
  #tree: TokenTree;

  static async open({ lstm, ranking }: StoredQueryModel): Promise<QueryModel> {
    return new QueryModel(await Lstm.open(lstm), loadRanking(ranking));
  }

  private constructor(
    private readonly lstm: Lstm,
    private readonly ranking: Ranking,
  ) {
    this.#spelling = createSpelling(lstm.tokeniser);
    this.#tree = lstm.createTree();
  }

  complete(request: GuidedRequest, { ranking = this.ranking }: { ranking?: Ranking } = {}): Promise<GuidedAnswer> {
    if (this.#tree.byteLength > MOST_TREE_BYTES) this.#tree = this.lstm.createTree();
    return guidedCandidates(request, { tree: this.#tree, spelling: this.#spelling, ranking }, DECODING);
  }
}
