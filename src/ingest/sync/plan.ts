import type { IndexOrigin } from '../../core/manifest.js';
import { collectPages, pagesOf } from '../../core/paging.js';
import type { CollectionStore } from '../../core/store.js';
import type { Index } from '../../infra/elasticsearch/cluster.js';
import { qualifiedIdOf, shortHash } from '../../infra/elasticsearch/row.js';
import type { SyncSource } from '../../store/sync-source.js';
import { isOutdated, type Models } from '../outdated.js';
import { isSettled } from '../submit.js';
import type { Row, Scan } from './scan.js';

const PAGE = 1000;
/** The stamps of rows that have no text, so that they are not fetched again until they change. */
export const SKIPPED_ROWS = 'sync-skipped';
/** The documents whose deletes are waiting to see whether their rows come back. */
export const MISSING_DOCUMENTS = 'sync-missing';

/** The part of an origin that a scan provides, before the row's text is fetched. */
export type RowState = Row & Pick<IndexOrigin, 'indexUuid'>;

/** What the collection holds. It is read before the scan, so a document that another pass adds is never deleted. */
export interface SyncedDocuments {
  documents: Map<string, IndexOrigin & { lexicalOnly?: boolean; isOutdated?: boolean }>;
  skipped: Set<string>;
  missing: Set<string>;
  /** Documents that are still being indexed, or have failed. */
  unsettled: string[];
}

export interface RowToFetch {
  document: string;
  row: RowState;
  /** Digest of another row that had this id. If the new text differs, that row's logged searches are deleted. */
  predecessorDigest?: string;
}

export interface Plan extends Pick<SyncedDocuments, 'unsettled' | 'missing'> {
  rows: number;
  wanted: RowToFetch[];
  /** Documents whose rows are gone, or no longer selected. */
  gone: string[];
  /** The `gone` documents from an index whose UUID is hidden. That index may have been recreated unnoticed. */
  doubtful: Set<string>;
  /** Every `gone` document came from an index that was, or may have been, dropped, recreated or swapped out. */
  isIndexReplaced: boolean;
  /** Rows have turned up in an index that replaces the one that their documents came from. */
  isRefilling: boolean;
  unchanged: number;
  /** Unchanged documents that were indexed with other models. */
  outdated: string[];
  skipped: number;
  staleStamps: string[];
  /** Rows whose document id another row has taken. */
  unnamed: RowState[];
}

function membersOf(collection: CollectionStore, set: string): Promise<Set<string>> {
  return collectPages(pagesOf((range) => collection.orderedSet(set).scan(range), PAGE));
}

export async function readSyncedDocuments(collection: CollectionStore, models: Models): Promise<SyncedDocuments> {
  const [skipped, missing] = [
    await membersOf(collection, SKIPPED_ROWS),
    await membersOf(collection, MISSING_DOCUMENTS),
  ];
  const synced: SyncedDocuments = { documents: new Map(), skipped, missing, unsettled: [] };
  for await (const entries of collection.documents.entries()) {
    for (const entry of entries) {
      if (entry.origin?.kind !== 'index') continue;
      synced.documents.set(entry.id, {
        ...entry.origin,
        lexicalOnly: entry.lexicalOnly,
        isOutdated: isOutdated(entry, models),
      });
      if (entry.failure || !isSettled(entry)) synced.unsettled.push(entry.id);
    }
  }
  return synced;
}

export function stampOf({ indexUuid, id, routing, version }: RowState): string {
  return shortHash([indexUuid, id, routing, version]);
}

const targetSuffixOf = ({ cluster, index }: SyncSource): string => `.${shortHash([cluster.url, index]).slice(0, 6)}`;

/** Raise it whenever the same row would give another document. */
const READING_VERSION = 2;

/** Joined to each row's version, so that another choice of fields or of index makes every row a changed one. */
export function versionSuffixOf(source: SyncSource): string {
  return `.${shortHash([READING_VERSION, source.fields]).slice(0, 6)}${targetSuffixOf(source)}`;
}

const isSamePlace = (a: Row | undefined, b: Row): boolean => a?.index === b.index && a.routing === b.routing;

function isCurrent(held: RowState, row: RowState): boolean {
  return (
    isSamePlace(held, row) &&
    held.indexUuid === row.indexUuid &&
    held.version === row.version &&
    held.isIdShared === row.isIdShared
  );
}

/** Compares a complete scan with what the collection holds. */
export function planPass(
  source: SyncSource,
  indices: Index[],
  synced: SyncedDocuments,
  { rowsById, count }: Scan,
): Plan {
  const uuids = new Map(indices.map(({ name, uuid }) => [name, uuid]));
  const [suffix, targetSuffix] = [versionSuffixOf(source), targetSuffixOf(source)];
  const gone = new Map(synced.documents);
  const staleStamps = new Set(synced.skipped);
  const present = new Set(uuids.values());
  const plan = {
    wanted: [] as RowToFetch[],
    unnamed: [] as RowState[],
    unchanged: 0,
    outdated: [] as string[],
    skipped: 0,
    isRefilling: false,
  };

  /** A row keeps its identity when its index is recreated, or when its alias moves to a new index. */
  function isSameRow(held: RowState, row: RowState): boolean {
    if (held.routing !== row.routing) return false;
    if (held.indexUuid === row.indexUuid) return true;
    const isLeftBehind = held.index === row.index || !(held.isIdShared || present.has(held.indexUuid));
    return isLeftBehind && held.version.endsWith(targetSuffix);
  }

  function place(document: string, row: RowState): void {
    const held = synced.documents.get(document);
    // A recreated index gives out the same versions again, so a row that was missing may differ under its old one.
    const isBack = synced.missing.has(document);
    if (!held && staleStamps.size > 0 && staleStamps.delete(stampOf(row))) plan.skipped++;
    else if (held && !isBack && isCurrent(held, row) && (source.lexicalOnly || !held.lexicalOnly)) {
      plan.unchanged++;
      if (held.isOutdated) plan.outdated.push(document);
    } else {
      const predecessorDigest = held && !isSameRow(held, row) ? held.digest : undefined;
      plan.wanted.push({ document, row, predecessorDigest });
      if (held && (isBack || !present.has(held.indexUuid))) plan.isRefilling = true;
    }
    gone.delete(document);
  }

  for (const [id, rows] of rowsById) {
    const isIdShared = rows.length > 1 || undefined;
    for (const row of rows) {
      const state = { ...row, indexUuid: uuids.get(row.index) ?? '', version: row.version + suffix, isIdShared };
      // A document keeps its id, and so its logged searches, when a second row with that `_id` turns up.
      if (!isIdShared || isSamePlace(synced.documents.get(id), row)) place(id, state);
      else if (rowsById.has(qualifiedIdOf(row))) plan.unnamed.push(state);
      else place(qualifiedIdOf(row), state);
    }
  }
  const closed = new Set(indices.filter((index) => index.isClosed).map((index) => index.uuid));
  for (const [document, origin] of gone) if (closed.has(origin.indexUuid)) gone.delete(document);
  const hidden = new Set(indices.filter((index) => index.isUuidHidden).map((index) => index.uuid));
  const doubtful = new Set(
    [...gone].filter(([, { indexUuid }]) => hidden.has(indexUuid)).map(([document]) => document),
  );
  const isIndexReplaced = [...gone.values()].every(({ indexUuid }) => hidden.has(indexUuid) || !present.has(indexUuid));
  return {
    ...plan,
    rows: count,
    unsettled: synced.unsettled,
    missing: synced.missing,
    gone: [...gone.keys()],
    doubtful,
    isIndexReplaced,
    staleStamps: [...staleStamps],
  };
}
