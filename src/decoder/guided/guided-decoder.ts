import type { TokenTree } from '../../model/token-tree.js';
import { isQuestion } from '../../text/search-words.js';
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
  /** The candidates that were ranked, with their features. Training fits a ranking to these. */
  rankingInput: RankedCandidate[];
}

interface GuidedModel {
  tree: TokenTree;
  spelling: Spelling;
  /** Without a ranking, the candidates keep the order that the tries gave them. */
  ranking?: Ranking;
}

/** On the first letters the model only reorders near ties at the top, so fewer drafts are scored. */
const OPENING = { letters: 2, drafts: 4 };

/** The model does not rescore inexact matches or logged queries. */
const isOpenToModel = ({ tier, source }: Candidate): boolean => tier === TIER.exact && source === 'document';

/** Turns off the parts of the search whose results the fitted ranking would not use. */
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

/** The candidate for generated text, if it may be shown. `draft` is the candidate that the text extends. */
function writtenCandidate(key: string, typed: Typed, tries: Tries, draft?: Candidate): Candidate | undefined {
  const head = draft ? { head: `${draft.text} `, headKey: `${draft.key} ` } : typed.splits[0];
  const candidate = groundedCandidate(key, tries, head);
  // Text that the document lacks is dropped if it extends a draft that it also lacks, or only adds an "s".
  const isFiller = candidate?.count === 0 && (draft?.count === 0 || key === `${typed.key}s`);
  // More words would bend a question, and push down the heading that answers it.
  const addsWords = key.includes(' ', typed.key.length);
  const bendsQuestion = candidate?.count === 0 && addsWords && isQuestion(typed.key, tries.language);
  return isFiller || bendsQuestion ? undefined : candidate;
}

function matchCompletions(completions: Completion[], typed: Typed, request: GuidedRequest): ScoredCandidate[] {
  const { candidates, tries } = request;
  const proposedAs = (wanted?: string): Candidate | undefined => candidates.find(({ key }) => key === wanted);
  // A draft that equals the typed text is scored only so that it can be extended.
  const longer = completions.filter(({ key }) => key.length > typed.key.length);
  return longer.flatMap((completion) => {
    const { key, extended } = completion;
    const candidate = proposedAs(key) ?? (tries && writtenCandidate(key, typed, tries, proposedAs(extended?.key)));
    return candidate && (candidate.score === -Infinity || isOpenToModel(candidate)) ? [{ candidate, completion }] : [];
  });
}

/** The log-probability that the scored candidates had. Reranking keeps it, so other candidates are unaffected. */
function logShareOf(scored: ScoredCandidate[], candidates: readonly Candidate[]): number {
  const held = scored.map(({ candidate }) => candidate.score).filter(Number.isFinite);
  return held.length > 0 ? logSumExp(held) : Math.min(0, ...candidates.map(({ score }) => score)) - 1;
}

function asListed(completions: Completion[], tries: Tries | undefined): Candidate[] {
  const total = logSumExp(completions.map(({ score }) => score));
  return completions.map(({ key, score }) => {
    const count = tries?.positions.count(key) ?? 0;
    // A logged query must not get the source `model`, or the list would drop it when it ends in a stop word.
    const source = tries?.globalLog?.get(key) ? 'global-log' : tries?.content.get(key) ? 'document' : 'model';
    return { key, text: key, score: score - total, source, count, tier: TIER.exact };
  });
}

function reranked(
  scored: ScoredCandidate[],
  scores: number[],
  candidates: readonly Candidate[],
  { leastShare }: Decoding,
): Candidate[] {
  const [total, share] = [logSumExp(scores), logShareOf(scored, candidates)];
  const ranked = scored.flatMap(({ candidate }, n) => {
    const least = leastShare[candidate.score === -Infinity ? 'generated' : 'proposed'];
    const isPadding = candidate.count === 0 && Math.exp(scores[n] - total) < least;
    return isPadding ? [] : [{ ...candidate, score: share + scores[n] - total }];
  });
  return [...ranked, ...candidates.filter((other) => !scored.some(({ candidate }) => candidate === other))];
}

/** The model scores the tries' candidates and generates more. One ranking then orders both kinds. */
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
  if (decoding.ranking === 'model') return { candidates: asListed(completions, tries), steps, rankingInput: [] };
  if (!ranking) return { candidates: [...candidates], steps, rankingInput: [] };

  const scored = matchCompletions(completions, typed, request);
  const rankingInput = extractFeatures(scored, keystroke, tries !== undefined);
  const scores = rankingInput.map((ranked) => scoreOf(ranking, ranked));
  return { candidates: reranked(scored, scores, candidates, decoding), steps, rankingInput };
}
