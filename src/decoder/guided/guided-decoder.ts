import type { TokenTree } from '../../model/token-tree.js';
import { byRank, type Candidate, TIER, type Tries } from '../candidate.js';
import { parseTyped, type Typed } from '../instant/typed.js';
import { beamSearch, type Completion, logSumExp } from './beam-search.js';
import type { Decoding } from './decoding.js';
import { extractFeatures, type RankedCandidate, type ScoredCandidate } from './features.js';
import { groundedCandidate, staysInDocument } from './grounding.js';
import { Guide } from './guidance.js';
import { type Ranking, scoreOf } from './ranking.js';
import type { Spelling } from './spelling.js';

export interface GuidedRequest {
  /** As it was typed. */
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
  contest: RankedCandidate[];
}

interface GuidedModel {
  tree: TokenTree;
  spelling: Spelling;
  /** Without one, the tries' order stands. */
  ranking?: Ranking;
}

/** On the first letters the model only settles near ties, and those are at the top. */
const OPENING = { letters: 2, drafts: 4 };
/** Generated text with less than this share of the contest is noise, even where the list has room for it. */
const LEAST_GENERATED_SHARE = 0.01;

/** The model has no say on inexact matches, or on what readers did search for. */
const isOpenToModel = ({ tier, source }: Candidate): boolean => tier === TIER.exact && source === 'document';

/** Leaves out the work that the fitted ranking would have no use for. */
function narrowed(decoding: Decoding, prefix: string, { candidates, tries }: GuidedRequest): Decoding {
  if (decoding.ranking === 'model') return decoding;
  const isOpening = prefix.length <= OPENING.letters;
  const unlistedMass = candidates.reduce((rest, { score }) => rest - Math.exp(score), 1);
  return {
    ...decoding,
    ...(isOpening && { drafts: OPENING.drafts }),
    ...((isOpening || !tries || unlistedMass < decoding.unlistedMass) && { steps: 0 }),
    ...(!tries && { leastExtension: 1 }),
  };
}

function chooseDrafts(candidates: readonly Candidate[], { drafts, draftMargin }: Decoding): Candidate[] {
  const open = candidates.filter(isOpenToModel).sort(byRank);
  return open.filter(({ score }) => score >= open[0].score - draftMargin).slice(0, drafts);
}

/** In a protected collection, others' searches must not steer what is written for this reader. */
function createGuide(tries: Tries | undefined, { guides }: Decoding): Guide | undefined {
  const allowed = guides.filter((name) => name !== 'globalLog' || !tries?.isProtected);
  return guides.length > 0 ? new Guide(allowed.flatMap((name) => tries?.[name] ?? [])) : undefined;
}

/** What the model wrote, if it is fit to show. `draft` is the candidate that it carried on. */
function writtenCandidate(key: string, typed: Typed, tries: Tries, draft?: Candidate): Candidate | undefined {
  const head = draft ? { head: `${draft.text} `, headKey: `${draft.key} ` } : typed.splits[0];
  const candidate = groundedCandidate(key, tries, head);
  // More words on a made-up phrase, or an "s" on what is typed, would only fill the list.
  const isIdle = candidate?.count === 0 && (draft?.count === 0 || key === `${typed.key}s`);
  return isIdle ? undefined : candidate;
}

function matchCompletions(
  completions: Completion[],
  typed: Typed,
  { candidates, tries }: GuidedRequest,
): ScoredCandidate[] {
  const proposedAs = (wanted?: string): Candidate | undefined => candidates.find(({ key }) => key === wanted);
  // What is already typed is drafted only to be carried on.
  const longer = completions.filter(({ key }) => key.length > typed.key.length);
  return longer.flatMap((completion) => {
    const { key, extended } = completion;
    const candidate = proposedAs(key) ?? (tries && writtenCandidate(key, typed, tries, proposedAs(extended?.key)));
    return candidate && (candidate.score === -Infinity || isOpenToModel(candidate)) ? [{ candidate, completion }] : [];
  });
}

/** The share that the contenders held before, which they hold again after: the other candidates are not disturbed. */
function logShareOf(scored: ScoredCandidate[], candidates: readonly Candidate[]): number {
  const held = scored.map(({ candidate }) => candidate.score).filter(Number.isFinite);
  return held.length > 0 ? logSumExp(held) : Math.min(0, ...candidates.map(({ score }) => score)) - 1;
}

function asListed(completions: Completion[], tries: Tries | undefined): Candidate[] {
  const total = logSumExp(completions.map(({ score }) => score));
  return completions.map(({ key, score }) => {
    const count = tries?.positions.count(key) ?? 0;
    // Not `model`, whose fragments the list removes: a logged query may end in a stop word.
    const source = tries?.globalLog?.get(key) ? 'global-log' : tries?.content.get(key) ? 'document' : 'model';
    return { key, text: key, score: score - total, source, count, tier: TIER.exact };
  });
}

function reranked(scored: ScoredCandidate[], scores: number[], candidates: readonly Candidate[]): Candidate[] {
  const [total, share] = [logSumExp(scores), logShareOf(scored, candidates)];
  const ranked = scored.flatMap(({ candidate }, n) => {
    const isNoise = candidate.score === -Infinity && Math.exp(scores[n] - total) < LEAST_GENERATED_SHARE;
    return isNoise ? [] : [{ ...candidate, score: share + scores[n] - total }];
  });
  return [...ranked, ...candidates.filter((other) => !scored.some(({ candidate }) => candidate === other))];
}

/** The tries propose and the model disposes: it scores their candidates, adds its own, and one ranking orders both. */
export async function guidedCandidates(
  request: GuidedRequest,
  { tree, spelling, ranking }: GuidedModel,
  wanted: Decoding,
): Promise<GuidedAnswer> {
  const { size, candidates, tries } = request;
  const typed = parseTyped(request.prefix);
  const decoding = narrowed(wanted, typed.key, request);
  const keystroke = { prefix: typed.key, tree, spelling };
  const { completions, steps } = await beamSearch({
    ...decoding,
    ...keystroke,
    size,
    drafts: chooseDrafts(candidates, decoding),
    guide: createGuide(tries, decoding),
    mayLeadOn: tries && decoding.ranking === 'fitted' ? (written) => staysInDocument(written, tries) : undefined,
  });
  if (decoding.ranking === 'model') return { candidates: asListed(completions, tries), steps, contest: [] };
  if (!ranking) return { candidates: [...candidates], steps, contest: [] };

  const scored = matchCompletions(completions, typed, request);
  const contest = extractFeatures(scored, keystroke, tries !== undefined);
  const scores = contest.map((ranked) => scoreOf(ranking, ranked));
  return { candidates: reranked(scored, scores, candidates), steps, contest };
}
