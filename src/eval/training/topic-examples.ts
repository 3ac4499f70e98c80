import { type Scoring, weighPhrases } from '../../ingest/phrases/rank-phrases.js';
import { forEachTopic } from '../../ingest/phrases/topics/rank-topics.js';
import { normalise } from '../../text/normalise.js';

/** One document's topic candidates, and how much its readers wanted each. */
export interface TopicExample {
  candidates: {
    /** In the order of TOPIC_FEATURES. */
    features: Float32Array;
    /** The probability that it has as a phrase. */
    prior: number;
    wanted: number;
  }[];
  /** The weight of all the queries that are a candidate or another phrase. No ranking could offer the rest. */
  reachable: number;
}

export function topicExample(scoring: Scoring, queries: readonly { query: string; weight: number }[]): TopicExample {
  const weights = new Map<string, number>();
  for (const { query, weight } of queries) weights.set(normalise(query), (weights.get(normalise(query)) ?? 0) + weight);
  const phrases = weighPhrases(scoring);
  const example: TopicExample = { candidates: [], reachable: 0 };
  forEachTopic(scoring.analysis, scoring.naming, phrases, ({ key, phrase }, row) => {
    const wanted = weights.get(key) ?? 0;
    example.candidates.push({ features: row.slice(), prior: phrase?.weight ?? 0, wanted });
    if (!phrase) example.reachable += wanted;
  });
  for (const [key, weight] of weights) if (phrases.has(key)) example.reachable += weight;
  return example;
}
