import { TopK } from '../../index/top-k.js';
import { NATS_PER_STEP } from '../../model/graph-inputs.js';
import type { TokenNode, TokenTree } from '../../model/token-tree.js';
import { type Annealing, type Guide, offTriePenalty } from './guidance.js';
import { columnsExtending, retrace, type Spelling } from './spelling.js';

export interface BeamOptions {
  beams: number;
  /** The most tokens that a beam adds to the prefix. */
  steps: number;
  /** How many typed characters may be taken back; Infinity for the whole word. */
  retrace: number;
  /** Whether the token sequences that spell one query have their probabilities summed. */
  marginalise: boolean;
  annealing: Annealing;
  /** A beam that falls this many nats behind the best finished query is dropped. */
  margin: number;
  /** A draft is extended while its probability, times the model's probability of the added words, is above this. */
  leastExtension: number;
}

interface Draft {
  key: string;
  /** Its log-probability by the tries. */
  score: number;
}

export interface BeamSearchInput extends BeamOptions {
  tree: TokenTree;
  spelling: Spelling;
  prefix: string;
  /** Whole queries to score in the first pass, whatever the beams find. */
  drafts: readonly Draft[];
  /** How many queries are wanted: beams that cannot be among them are dropped. */
  size: number;
  guide?: Guide;
  /** Whether the words that a beam has written can still become a query that is fit to show. */
  mayLeadOn?(written: string): boolean;
}

export interface Completion {
  key: string;
  /** The likeliest sequence of tokens that spells it. */
  node: TokenNode;
  logProbability: number;
  /** The log-probability less the penalty for leaving the tries. */
  score: number;
  /** The draft that it extends, if any. Its score then starts from that draft's score. */
  extended?: Extended;
}

interface Extended {
  key: string;
  node: TokenNode;
  /** Extensions that score less than this are dropped. */
  floor: number;
}

interface Beam {
  node: TokenNode;
  text: string;
  /** Typed characters with which the next token must start. */
  retraced: string;
  score: number;
  isOnTrie: boolean;
  extended?: Extended;
}

/** The most tokens that are added to a draft, and the least probability that the model must give them and the end. */
const EXTENSION = { steps: 4, likelihood: 0.2 };

/** Costlier tokens are not checked against the document. Without a draft to beat, the whole vocabulary would be. */
const MOST_NATS_TO_GROUND = 9;

export function logSumExp(values: readonly number[]): number {
  const peak = Math.max(...values);
  return peak + Math.log(values.reduce((sum, value) => sum + Math.exp(value - peak), 0));
}

/** The search's innermost loop, kept to small integers. Gives `end` if no column costs less than `limit`. */
function firstCheaper(costs: Uint16Array, from: number, end: number, limit: number): number {
  const steps = Math.ceil(Math.min(limit, 2 ** 16)) | 0;
  let column = from;
  while (column < end && costs[column] >= steps) column++;
  return column;
}

/** A search that yields the nodes that it needs evaluated, so that several searches can share one model pass. */
type Passes<Result = void> = Generator<TokenNode[], Result>;

function* evaluating(nodes: TokenNode[]): Passes {
  if (nodes.some(({ evaluation }) => !evaluation)) yield nodes;
}

class BeamSearch {
  steps = 0;
  readonly #search: BeamSearchInput;
  readonly #finished = new Map<TokenNode, Completion>();
  readonly #extensions = new Map<TokenNode, Completion>();

  constructor(search: BeamSearchInput) {
    this.#search = search;
  }

  async run(): Promise<Completion[]> {
    const both: Passes<unknown>[] = [this.#growPrefix(), this.#grow(await this.#scoreDrafts(), EXTENSION.steps)];
    for (;;) {
      const nodes = both.map((each) => each.next()).flatMap((next) => (next.done ? [] : next.value));
      if (nodes.length === 0) break;
      await this.#search.tree.evaluate(nodes);
    }
    const extensions = this.#merged(this.#extensions).filter(
      ({ score, extended }) => extended && score > extended.floor,
    );
    const found = this.#merged(this.#finished).filter(
      ({ key }) => !extensions.some((extension) => extension.key === key),
    );
    return [...found, ...extensions];
  }

  *#growPrefix(): Passes {
    const { steps } = this.#search;
    this.steps = yield* this.#grow(steps > 0 ? yield* this.#firstBeams() : [], steps, () => this.#floor());
  }

  /** Adds up to `most` tokens to the beams, a pass for each, and returns the steps taken. */
  *#grow(first: Beam[], most: number, floor = (): number => -Infinity): Passes<number> {
    let steps = 1;
    for (let beams = first; beams.length > 0; steps++) {
      for (const [rank, beam] of beams.entries()) this.#tryEnding(beam, rank);
      beams = steps > most ? [] : this.#extend(beams, floor());
      if (beams.length === 0) break;
      yield* evaluating(beams.map(({ node }) => node));
    }
    return steps;
  }

  /** Scores the drafts, and returns a beam for each, whose next token must start a new word. */
  async #scoreDrafts(): Promise<Beam[]> {
    const { tree, spelling } = this.#search;
    const drafts = this.#search.drafts.flatMap(({ key, score }) => {
      const tokens = spelling.spell(key);
      return tokens ? [{ key, score, node: tree.nodeOf(tokens) }] : [];
    });
    await tree.evaluate(drafts.map(({ node }) => node));
    return drafts.map(({ key, score, node }) => {
      this.#finish(key, node, tree.logProbabilityOf(node));
      const floor = Math.max(Math.log(this.#search.leastExtension), score + Math.log(EXTENSION.likelihood));
      return { node, text: ` ${key}`, retraced: ' ', score, isOnTrie: false, extended: { key, node, floor } };
    });
  }

  /** A beam for each reading of the prefix. The likely ones lie on the drafts' paths, so they seldom need a pass. */
  *#firstBeams(): Passes<Beam[]> {
    const { tree, spelling, prefix, guide, annealing } = this.#search;
    const isOnTrie = guide?.leadsOn(` ${prefix}`) ?? false;
    if (guide && !isOnTrie && annealing.bias === Infinity) return [];
    const floor = this.#floor();
    const readings = retrace(spelling, prefix, this.#search.retrace)
      .map(({ tokens, ...reading }) => ({ ...reading, node: tree.nodeOf(tokens) }))
      .filter(({ node }) => tree.logProbabilityOf(node) > floor);
    yield* evaluating(readings.map(({ node }) => node));
    return readings
      .map((reading) => ({ ...reading, score: tree.logProbabilityOf(reading.node), isOnTrie }))
      .filter(({ score }) => score > floor)
      .sort((a, b) => b.score - a.score);
  }

  #finish(key: string, node: TokenNode, scoreBeforeEnd: number, extended?: Extended): void {
    const { tree, spelling } = this.#search;
    const ending = tree.logProbabilityAfter(node, spelling.end);
    const logProbability = tree.logProbabilityOf(node) + ending;
    const finished = extended ? this.#extensions : this.#finished;
    if (!finished.has(node))
      finished.set(node, { key, node, logProbability, score: scoreBeforeEnd + ending, extended });
  }

  #tryEnding({ node, text, retraced, score, isOnTrie, extended }: Beam, rank: number): void {
    const { guide, annealing, prefix } = this.#search;
    if (retraced !== '' || text.endsWith(' ') || text.length <= prefix.length + 1) return;
    const penalty = isOnTrie && !guide?.endsAt(text) ? offTriePenalty(annealing, node.depth, rank) : 0;
    if (penalty < Infinity) this.#finish(text.slice(1), node, score - penalty, extended);
  }

  /** Scores only fall, so a beam below this can no longer reach the list. */
  #floor(): number {
    const { size, margin } = this.#search;
    const scores = this.#merged(this.#finished).map(({ score }) => score);
    return Math.max(scores[size - 1] ?? -Infinity, (scores[0] ?? -Infinity) - margin);
  }

  #extend(beams: Beam[], floor: number): Beam[] {
    const { spelling, guide } = this.#search;
    const columns = spelling.tokens.length;
    const best = new TopK(this.#search.beams, floor);
    for (const [rank, beam] of beams.entries()) this.#offerTokens(beam, rank, best, rank * columns);
    return best.ids.map((id, n) => {
      const [beam, column] = [beams[Math.floor(id / columns)], id % columns];
      const text = beam.text + spelling.pieces[column];
      const isOnTrie = beam.isOnTrie && (guide?.leadsOn(text) ?? false);
      const node = beam.node.child(spelling.tokens[column]);
      return { ...beam, node, text, retraced: '', score: best.weights[n], isOnTrie };
    });
  }

  #offerTokens(beam: Beam, rank: number, best: TopK, firstId: number): void {
    const { spelling, annealing, guide, mayLeadOn, prefix } = this.#search;
    const room = (): number => beam.score - Math.max(best.threshold, beam.extended?.floor ?? -Infinity);
    if (room() <= 0) return;
    // The generated words start after the leading space, the draft or finished words, and the space that follows them.
    const writtenFrom = 2 + (beam.extended?.key.length ?? prefix.lastIndexOf(' '));
    const { costs } = beam.node;
    const { first, end } = columnsExtending(spelling, beam.retraced);
    const penalty = offTriePenalty(annealing, beam.node.depth, rank);
    // Pieces are sorted, so one trie look-up covers all the pieces that start with the same dead end.
    let deadEnd: string | undefined;
    const most = mayLeadOn && beam.retraced.trim() === '' ? MOST_NATS_TO_GROUND : Infinity;
    const next = (from: number): number => firstCheaper(costs, from, end, Math.min(most, room()) / NATS_PER_STEP);
    for (let column = next(first); column < end; column = next(column + 1)) {
      const score = beam.score - NATS_PER_STEP * costs[column];
      const piece = spelling.pieces[column];
      if (piece[0] === ' ' && beam.text.endsWith(' ')) continue;
      if (mayLeadOn && !mayLeadOn((beam.text + piece).slice(writtenFrom))) continue;
      if (beam.isOnTrie && !(deadEnd && piece.startsWith(deadEnd))) deadEnd = guide?.deadEnd(beam.text, piece);
      best.offer(firstId + column, deadEnd ? score - penalty : score);
    }
  }

  #merged(finished: Map<TokenNode, Completion>): Completion[] {
    const byScore = (a: Completion, b: Completion): number => b.score - a.score;
    const merged = new Map<string, Completion>();
    for (const completion of [...finished.values()].sort(byScore)) {
      const likelier = merged.get(completion.key);
      if (!likelier) merged.set(completion.key, { ...completion });
      else if (this.#search.marginalise) {
        likelier.score = logSumExp([likelier.score, completion.score]);
        likelier.logProbability = logSumExp([likelier.logProbability, completion.logProbability]);
      }
    }
    return [...merged.values()].sort(byScore);
  }
}

/** The drafts that can be spelled and the queries that the beams find, best first, and then the drafts' extensions. */
export async function beamSearch(search: BeamSearchInput): Promise<{ completions: Completion[]; steps: number }> {
  const running = new BeamSearch(search);
  return { completions: await running.run(), steps: running.steps };
}
