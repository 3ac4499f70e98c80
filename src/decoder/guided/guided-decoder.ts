import type { TokenTree } from '../../model/token-tree.js';
import { byRank, type Candidate, TIER, type Tries } from '../candidate.js';
import { beamSearch, type Completion, logSumExp } from './beam-search.js';
import type { Decoding } from './decoding.js';
import { type Contender, featuresOf } from './features.js';
import { groundedCandidate } from './grounding.js';
import { Guide } from './guidance.js';
import { type Ranking, scoreOf } from './ranking.js';
import type { Spelling } from './spelling.js';

export interface GuidedRequest {
  prefix: string;
  size: number;
  /** What the tries propose. */
  candidates: readonly Candidate[];
  /** Without them nothing is guided, and only the `model` ranking lists generated text. */
  tries?: Tries;
}

export interface GuidedAnswer {
  candidates: Candidate[];
  steps: number;
  /** The candidates that the ranking ordered, each with what it saw. They are what a ranking is fitted to. */
  contest: { key: string; features: number[] }[];
}

export interface GuidedModel {
  tree: TokenTree;
  spelling: Spelling;
  /** Without one, the tries' order stands. */
  ranking?: Ranking;
}

/** What readers did search for is better evidence than the model's opinion, so logged queries keep their scores. */
function draftsOf(candidates: readonly Candidate[], { drafts, draftMargin }: Decoding): Candidate[] {
  const exact = candidates.filter(({ tier, source }) => tier === TIER.exact && source === 'document').sort(byRank);
  return exact.filter(({ score }) => score >= exact[0].score - draftMargin).slice(0, drafts);
}

function contendersOf(
  completions: Completion[],
  drafts: Candidate[],
  { candidates, tries }: GuidedRequest,
): Contender[] {
  return completions.flatMap((completion) => {
    const proposed = candidates.find(({ key, tier }) => key === completion.key && tier === TIER.exact);
    if (proposed && proposed.source !== 'document') return [];
    const candidate = proposed ?? (tries && groundedCandidate(completion.key, tries));
    return candidate ? [{ candidate, completion, isDraft: drafts.includes(candidate) }] : [];
  });
}

/** The share that the contenders held before, which they hold again after: the other candidates are not disturbed. */
function logShareOf(contenders: Contender[], candidates: readonly Candidate[]): number {
  const held = contenders.map(({ candidate }) => candidate.score).filter(Number.isFinite);
  return held.length > 0 ? logSumExp(held) : Math.min(0, ...candidates.map(({ score }) => score)) - 1;
}

function asListed(completions: Completion[], tries: Tries | undefined): Candidate[] {
  const total = logSumExp(completions.map(({ score }) => score));
  return completions.map(({ key, score }) => {
    const count = tries?.concordance.count(key) ?? 0;
    // Not `model`, whose fragments the list removes: a logged query may end in a stop word.
    const source = tries?.globalLog?.get(key) ? 'global-log' : tries?.content.get(key) ? 'document' : 'model';
    return { key, text: key, score: score - total, source, count, tier: TIER.exact };
  });
}

/** The tries propose and the model disposes: it scores their candidates, adds its own, and one ranking orders both. */
export async function guidedCandidates(
  request: GuidedRequest,
  { tree, spelling, ranking }: GuidedModel,
  decoding: Decoding,
): Promise<GuidedAnswer> {
  const { prefix, size, candidates, tries } = request;
  const drafts = draftsOf(candidates, decoding);
  const { completions, steps } = await beamSearch({
    ...decoding,
    tree,
    spelling,
    prefix,
    size,
    drafts: drafts.map(({ key }) => key),
    guide: decoding.guides.length > 0 ? new Guide(decoding.guides.flatMap((name) => tries?.[name] ?? [])) : undefined,
    steps: tries || decoding.ranking === 'model' ? decoding.steps : 0,
  });
  if (decoding.ranking === 'model') return { candidates: asListed(completions, tries), steps, contest: [] };
  if (!ranking) return { candidates: [...candidates], steps, contest: [] };

  const contenders = contendersOf(completions, drafts, request);
  const features = featuresOf(contenders, { prefix, tree, spelling, tries });
  const scores = features.map((row) => scoreOf(ranking, row));
  const shift = logShareOf(contenders, candidates) - logSumExp(scores);
  const ranked = contenders.map(({ candidate }, n) => ({ ...candidate, score: scores[n] + shift }));
  const others = candidates.filter((other) => !contenders.some(({ candidate }) => candidate === other));
  const contest = ranked.map(({ key }, n) => ({ key, features: features[n] }));
  return { candidates: [...ranked, ...others], steps, contest };
}
