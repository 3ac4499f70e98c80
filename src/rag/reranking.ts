/** The models that a question is put to. They run in another process. */
export interface QuestionModels {
  /** The embedder's id. */
  readonly embedder: string;
  embed(query: string): Promise<Float32Array>;
  /** The cross-encoder's logits, in order. Where time runs out, only the first passages get one. */
  score(query: string, passages: string[]): Promise<number[]>;
}

/** Both models were trained on English, and add nothing to BM25 in other languages. */
export const MODEL_LANGUAGE = 'en';
/** How many passages the cross-encoder reads. Eighteen ranked no better. */
export const RERANKED = 10;

/** Either model alone misses paraphrases that the other sees, so a passage is near by `logit + perCosine · cosine`. */
const NEAR = { perCosine: 25, least: -4, logitIfUnread: -10 };

/** The cross-encoder favours shared words as BM25 does, so the cosine counts for more once its logit is added. */
const COSINE_BESIDE_LOGIT = 6;

export function isNear(cosine: number, logit = NEAR.logitIfUnread): boolean {
  return logit + NEAR.perCosine * cosine >= NEAR.least;
}

/** Orders those that the cross-encoder read by its logit plus their score, both log-odds. The rest follow. */
export function reorder<Scored extends { score: number; cosine?: number }>(
  ranked: readonly Scored[],
  logits: readonly number[],
): (Scored & { logit?: number })[] {
  const read = logits.map((logit, n) => ({ ...ranked[n], logit }));
  const total = ({ score, logit, cosine = 0 }: (typeof read)[number]): number =>
    score + logit + COSINE_BESIDE_LOGIT * cosine;
  return [...read.sort((a, b) => total(b) - total(a)), ...ranked.slice(logits.length)];
}
