import type { Engine } from '../api/engine.js';
import { OWNER } from '../core/caller.js';
import type { GuidedAnswer } from '../decoder/guided/guided-decoder.js';
import type { Settings } from '../infra/settings/settings.js';
import { CollectionReader } from '../search/collection-reader.js';
import { GuidedSuggester, type Variant } from '../search/inference/guided-suggester.js';
import { NO_RULES } from '../search/rules/compiled-rules.js';
import { documentScope, type Ranker, runPipeline } from '../search/suggest.js';
import { LIST_SIZE } from './metrics.js';

export interface LocalOptions extends Variant {
  /** Answers as if nothing had been logged. */
  withoutLogs?: boolean;
}

export function readerOf(engine: Engine, collection: string): Promise<CollectionReader> {
  return CollectionReader.of(engine, engine.store.collection(collection), OWNER);
}

/** Runs the served pipeline with the model in this process, so that each call can vary decoding, prompt and ranking. */
export class LocalDecoder {
  constructor(
    private readonly reader: CollectionReader,
    private readonly suggester: Pick<GuidedSuggester, 'complete'>,
  ) {}

  static async load(engine: Engine, collection: string, overrides: Partial<Settings> = {}): Promise<LocalDecoder> {
    const suggester = await GuidedSuggester.load({ ...engine.settings, ...overrides }, engine.reporter);
    return new LocalDecoder(await readerOf(engine, collection), suggester);
  }

  async suggest(
    id: string,
    prefix: string,
    { withoutLogs, ...variant }: LocalOptions = {},
  ): Promise<{ texts: string[]; rankingInput: GuidedAnswer['rankingInput'] }> {
    const scope = await documentScope(this.reader, id, { prefix });
    if (withoutLogs && scope.tries) scope.tries.documentLog = scope.tries.globalLog = undefined;
    let rankingInput: GuidedAnswer['rankingInput'] = [];
    const rank: Ranker = async (request) => {
      const answer = await this.suggester.complete(request, variant);
      rankingInput = answer.rankingInput;
      return answer.candidates;
    };
    const steps = { prefix, size: LIST_SIZE, rank, rules: NO_RULES };
    const { suggestions } = await runPipeline(this.reader, scope, steps);
    return { texts: suggestions.map(({ text }) => text), rankingInput };
  }
}
