import { LRUCache } from 'lru-cache';
import { DocqacError, messageOf } from '../core/errors.js';
import type { Candidate } from '../decoder/candidate.js';
import type { GuidedRequest } from '../decoder/guided/guided-decoder.js';
import { queryModelVersions, readQueryModel } from '../store/query-models.js';
import type { CollectionReader } from './collection-reader.js';
import type { QueryModel } from './query-model.js';
import type { SuggestOptions } from './suggest-options.js';

/** The models run on the caller's thread. With this many keystrokes under way, one with a deadline does not join them. */
const MOST_AT_ONCE = 4;
/** A model that could not be loaded is tried again after this long. */
const RETRY_MS = 10_000;

interface Slot {
  loading: Promise<void>;
  model?: QueryModel;
}

/** By version, which no two models share. */
const slots = new LRUCache<string, Slot>({ max: 16 });
let underWay = 0;

async function load({ collection }: CollectionReader, language: string): Promise<QueryModel | undefined> {
  const stored = await readQueryModel(collection, language);
  return stored && (await import('./query-model.js')).QueryModel.open(stored);
}

function slotFor(reader: CollectionReader, language: string, version: string): Slot {
  const known = slots.get(version);
  if (known) return known;
  const slot: Slot = {
    loading: load(reader, language).then(
      (model) => {
        slot.model = model;
      },
      (error) => {
        slots.set(version, slot, { ttl: RETRY_MS });
        const problem = `The query model of "${reader.collection.name}" for the language "${language}" cannot be loaded`;
        const message = `${problem}: ${messageOf(error)}. Run docqac train again.`;
        reader.context.noticeNoModel(new DocqacError('model_unavailable', message));
      },
    ),
  };
  slots.set(version, slot);
  return slot;
}

/** Ranks with the collection's query model for a language. Undefined if there is none, or it cannot answer in time. */
export async function trainedRanker(
  reader: CollectionReader,
  language: string,
  { deadlineMs }: SuggestOptions,
): Promise<((request: GuidedRequest) => Promise<Candidate[] | undefined>) | undefined> {
  const version = (await reader.recent('query-models', () => queryModelVersions(reader.collection)))[language];
  if (version === undefined) return undefined;
  const slot = slotFor(reader, language, version);
  if (deadlineMs === undefined) await slot.loading;
  const { model } = slot;
  if (!model) return undefined;
  return async (request) => {
    if (request.prefix.trim() === '') return [...request.candidates];
    if (deadlineMs !== undefined && underWay >= MOST_AT_ONCE) return undefined;
    underWay++;
    try {
      return (await model.complete(request)).candidates;
    } finally {
      underWay--;
    }
  };
}
