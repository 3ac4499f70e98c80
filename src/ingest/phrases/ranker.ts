import { readFileSync } from 'node:fs';
import type { ForestData } from '../../index/forest.js';
import { Forest } from '../../index/forest.js';
import { englishLexicon } from '../../index/lexicon/english.js';
import { Lexicon } from '../../index/lexicon/lexicon.js';
import { weightsPath } from '../../model/weights.js';
import type { SiteRanker } from '../../store/site-ranker.js';
import { FEATURE_NAMES } from './features/columns.js';
import { TOPIC_FEATURES } from './topics/features.js';

export const TREES_FILE = 'ranker-trees.json';
export const TOPIC_TREES_FILE = 'ranker-topics.json';
export const NETWORK_FILE = 'ranker-network.onnx';

/** What was learned offline, for one language. */
export interface Ranker {
  lexicon: Lexicon;
  forest: Forest;
}

let shipped: Record<'english' | 'neutral', Ranker> | undefined;

let topics: Forest | undefined;
let lastSite: { name: string; forest: Forest } | undefined;

export function readWeights(file: string): Buffer {
  return readFileSync(weightsPath(file));
}

/** Languages other than English get trees that read only the features that every language has. */
export function rankerFor(language: string): Ranker {
  if (!shipped) {
    const trees: Record<'english' | 'neutral', ForestData> = JSON.parse(readWeights(TREES_FILE).toString());
    shipped = {
      english: { lexicon: englishLexicon(), forest: new Forest(trees.english, FEATURE_NAMES) },
      neutral: { lexicon: Lexicon.EMPTY, forest: new Forest(trees.neutral, FEATURE_NAMES) },
    };
  }
  return language === 'en' ? shipped.english : shipped.neutral;
}

export const shippedTopicTrees = (): ForestData => JSON.parse(readWeights(TOPIC_TREES_FILE).toString());

/** The trees of a collection's own ranker, or else the shipped ones. */
export function topicForest(site?: SiteRanker): Forest {
  if (site) {
    if (lastSite?.name !== site.name) lastSite = { name: site.name, forest: new Forest(site.trees, TOPIC_FEATURES) };
    return lastSite.forest;
  }
  topics ??= new Forest(shippedTopicTrees(), TOPIC_FEATURES);
  return topics;
}
