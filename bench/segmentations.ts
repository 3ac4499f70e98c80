import type { Random } from '../src/eval/training/random.js';
import type { Tokeniser } from '../src/model/tokeniser.js';

/** Kim (2019) flattens the distribution over segmentations with this exponent. */
const SMOOTHING = 0.2;
const LONGEST_PIECE = 20;

/** The tokens that a query can hold, by their text, each with its smoothed probability. */
export type Pieces = ReadonlyMap<string, { id: number; weight: number }>;

/** `vocabulary` is the tokenizer.json of a unigram model. */
export function piecesOf({ pieces, keyTokens }: Tokeniser, vocabulary: string): Pieces {
  const { model } = JSON.parse(vocabulary);
  return new Map(keyTokens.map((id) => [pieces[id], { id, weight: Math.exp(SMOOTHING * model.vocab[id][1]) }]));
}

/** Subword regularisation: draws one of a query's segmentations in proportion to its weight. */
export function sampleSegmentation(key: string, pieces: Pieces, random: Random): number[] | undefined {
  const text = key && ` ${key}`;
  // `masses[n]` is the summed weight of all segmentations of the text from n on.
  const masses = new Float64Array(text.length + 1);
  masses[text.length] = 1;
  const choicesAt = (start: number): [{ id: number; end: number }, number][] => {
    const choices: ReturnType<typeof choicesAt> = [];
    for (let end = start + 1; end <= Math.min(text.length, start + LONGEST_PIECE); end++) {
      const piece = pieces.get(text.slice(start, end));
      if (piece && masses[end] > 0) choices.push([{ id: piece.id, end }, piece.weight * masses[end]]);
    }
    return choices;
  };
  for (let start = text.length - 1; start >= 0; start--) {
    masses[start] = choicesAt(start).reduce((sum, [, mass]) => sum + mass, 0);
  }
  if (masses[0] === 0) return undefined;
  const tokens: number[] = [];
  for (let start = 0; start < text.length; ) {
    const { id, end } = random.weighted(choicesAt(start));
    tokens.push(id);
    start = end;
  }
  return tokens;
}
