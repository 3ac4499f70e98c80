import type { Engine } from '../api/engine.js';
import { OWNER } from '../core/caller.js';
import { GUIDED_DRAFTS } from '../decoder/guided/decoding.js';
import type { GuidedAnswer } from '../decoder/guided/guided-decoder.js';
import type { Settings } from '../infra/settings/settings.js';
import { relatedTo } from '../search/choose-documents.js';
import { CollectionReader } from '../search/collection-reader.js';
import { GuidedSuggester, type Variant } from '../search/inference/guided-suggester.js';
import { documentScope } from '../search/suggest.js';
import { LIST_SIZE } from './metrics.js';
import { textsOf } from './tries.js';

export interface LocalOptions extends Variant {
  /** Answers as if nothing had been logged. */
  withoutLogs?: boolean;
}

export function readerOf(engine: Engine, collection: string): Promise<CollectionReader> {
  return CollectionReader.of(engine, engine.store.collection(collection), OWNER);
}

/** The served guided path in this process, where its decoding, prompt and ranking can differ from call to call. */
export class LocalDecoder {
  private constructor(
    private readonly reader: CollectionReader,
    private readonly suggester: GuidedSuggester,
  ) {}

  static async load(reader: CollectionReader, overrides: Partial<Settings> = {}): Promise<LocalDecoder> {
    const { settings, reporter } = reader.engine;
    return new LocalDecoder(reader, await GuidedSuggester.load({ ...settings, ...overrides }, reporter));
  }

  async suggest(
    id: string,
    prefix: string,
    { withoutLogs, ...variant }: LocalOptions = {},
  ): Promise<{ texts: string[]; contest: GuidedAnswer['contest'] }> {
    const scope = await documentScope(this.reader, id, { prefix });
    const { document, tries } = scope;
    if (withoutLogs && tries) tries.documentLog = tries.globalLog = undefined;
    const related = document ? await relatedTo(this.reader, document) : [];
    const request = { prefix, size: LIST_SIZE, candidates: scope.candidates(GUIDED_DRAFTS), document, related, tries };
    const { candidates, contest } = await this.suggester.complete(request, variant);
    return { texts: textsOf(candidates, scope), contest };
  }
}
