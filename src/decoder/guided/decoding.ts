import type { BeamOptions } from './beam-search.js';

/** How many candidates the tries should propose for a guided request, at least. */
export const GUIDED_DRAFTS = 24;

export type GuideName = 'content' | 'documentLog' | 'globalLog';

/** How guided suggestions are decoded. The papers' systems are other values of these. */
export interface Decoding extends BeamOptions {
  /** The tries that guide the beams; none for an unguided search. */
  guides: readonly GuideName[];
  /** How many of the tries' candidates the model scores. */
  drafts: number;
  /** Candidates this many nats behind the tries' best are not worth scoring. */
  draftMargin: number;
  /** Beams are grown only where the tries leave at least this probability to queries that they do not propose. */
  unlistedMass: number;
  /** With less than this share of the ranked probability, text that the document lacks is dropped, even if the list has room. */
  leastShare: Record<'generated' | 'proposed', number>;
  /** `fitted` weighs the model against the tries; `model` lists what the search found, as it scored it. */
  ranking: 'fitted' | 'model';
}

export const DEFAULT_DECODING: Decoding = {
  guides: ['content', 'documentLog', 'globalLog'],
  drafts: 8,
  draftMargin: 6,
  unlistedMass: 0.5,
  leastShare: { generated: 0.2, proposed: 0.02 },
  ranking: 'fitted',
  beams: 4,
  steps: 3,
  retrace: Infinity,
  marginalise: true,
  annealing: { bias: 2, alpha: 0.5, beta: 0.05 },
  margin: 1,
  leastExtension: 0.1,
};

/** Plain beam search, as DocQAC runs it: nothing is drafted, and the model alone ranks. */
export const PAPER_DECODING: Decoding = {
  ...DEFAULT_DECODING,
  drafts: 0,
  ranking: 'model',
  beams: 10,
  steps: 16,
  annealing: { bias: 40, alpha: 0.1, beta: 0.2 },
  margin: Infinity,
};
