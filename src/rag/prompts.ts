import type { DocumentIndex } from '../index/document-index.js';
import type { Settings } from '../infra/settings/settings.js';
import type { Tokeniser } from '../model/tokeniser.js';
import { normalise } from '../text/normalise.js';

/**
 * Every prompt. A prompt is a list of texts that the encoder reads one by one: a head, which describes the document and
 * never changes, and retrieved chunks. The typed prefix goes to the decoder.
 *
 * | the DocQAC paper's name | prompt | retrieval |
 * |---|---|---|
 * | P, P+TU, P+TUD, P+TUK, P+TUS | the same | none |
 * | Sparse, Dense, Rel+Dense | P+TU | the same |
 * | our default | P+TUK | rel+dense |
 */
export type PromptSettings = Pick<Settings, 'prompt' | 'retrieval'>;

/**
 * In tokens. The paper fills 512, but encoding is most of a cold document's time, and a chunk is encoded while the
 * reader waits.
 */
const BUDGET = { title: 24, url: 12, head: 96, chunk: 24 } as const;
export const CHUNKS_IN_PROMPT = 3;

/** No token is as long, so this much text always fills a budget. */
const CHARACTERS_A_TOKEN = 24;
const URL_FILLER = /^(?:https?|www|com|org|net|s?html?|php|aspx?|pdf|index|pages?|\d+)$/;

type Body = (document: DocumentIndex) => Promise<string>;

const opening: Body = async (document) =>
  `text: ${(await document.content()).text.slice(0, BUDGET.head * CHARACTERS_A_TOKEN)}`;

const BODIES: Record<Exclude<Settings['prompt'], 'P'>, Body> = {
  'P+TU': async () => '',
  'P+TUD': opening,
  'P+TUK': async (document) => `keys: ${(await document.keyphrases()).join(', ')}`,
  'P+TUS': async (document) => {
    const summary = await document.summary();
    return summary ? `summary: ${summary.join(' ')}` : opening(document);
  },
};

/** The head of P, and of a request that names no document. */
export const BARE_HEAD = 'search';

/** Normalised like the queries, so that the decoder can copy a word token for token. */
function clip(text: string, budget: number, tokeniser: Tokeniser): string {
  const plain = text.slice(0, budget * CHARACTERS_A_TOKEN).replace(/`+|\*{2,}|#+ /g, '');
  // A run without spaces may be longer than the whole budget.
  const words = normalise(plain).replace(/\S{40}/gu, '$& ');
  return tokeniser.truncate(words, budget);
}

/** Without its query string, which may hold a secret and never names a topic. */
function wordsOfUrl(url: string): string {
  const words = url
    .split(/[?#]/)[0]
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  return [...new Set(words)].filter((word) => word !== '' && !URL_FILLER.test(word)).join(' ');
}

export async function headOf(
  prompt: Settings['prompt'],
  document: DocumentIndex,
  tokeniser: Tokeniser,
): Promise<string> {
  if (prompt === 'P') return BARE_HEAD;
  const url = clip(wordsOfUrl(document.manifest.url ?? ''), BUDGET.url, tokeniser);
  const parts = [
    `title: ${clip(document.manifest.title, BUDGET.title, tokeniser)}`,
    url && `url: ${url}`,
    await BODIES[prompt](document),
  ];
  return clip(parts.filter(Boolean).join('. '), BUDGET.head, tokeniser);
}

export function chunkOf({ text, isRelated }: { text: string; isRelated: boolean }, tokeniser: Tokeniser): string {
  return clip(isRelated ? `related: ${text}` : text, BUDGET.chunk, tokeniser);
}
