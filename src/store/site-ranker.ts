import { getJson, setJson } from '../core/json-values.js';
import { RANKER_NAME } from '../core/manifest.js';
import { RecentReads } from '../core/recent-reads.js';
import type { CollectionStore } from '../core/store.js';
import type { ForestData } from '../index/forest.js';
import { isProtected } from './sync-source.js';

const KEY = 'site-ranker';
const CACHE_MS = 400;

/** The topic trees as `docqac train` fitted them to one collection's log. They hold numbers, and no text. */
export interface SiteRanker {
  /** A hash of the trees, which is stored with each document that they ranked. */
  name: string;
  trees: ForestData;
}

/**
 * None in a collection that has since become protected, since it was learned from every reader's searches. None either if
 * another release fitted it: its trees read that release's candidates and features.
 */
export async function readSiteRanker(collection: CollectionStore): Promise<SiteRanker | undefined> {
  const stored = await getJson<{ base: string; ranker: SiteRanker }>(collection.values, KEY);
  return stored?.base === RANKER_NAME && !(await isProtected(collection)) ? stored.ranker : undefined;
}

const recent = new RecentReads<CollectionStore>(CACHE_MS);

/** `readSiteRanker` for every document of an ingest: at most `CACHE_MS` old. */
export const recentSiteRanker = (collection: CollectionStore): Promise<SiteRanker | undefined> =>
  recent.get(collection, readSiteRanker);

/** With no ranker, the collection goes back to the shipped one. */
export async function writeSiteRanker(collection: CollectionStore, ranker: SiteRanker | undefined): Promise<void> {
  await (ranker ? setJson(collection.values, KEY, { base: RANKER_NAME, ranker }) : collection.values.delete(KEY));
  recent.forget(collection);
}
