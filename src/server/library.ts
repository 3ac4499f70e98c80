import type { BackupReport, RestoreOptions } from '../api/backup.js';
import { Collection } from '../api/collection.js';
import { listCollections } from '../api/collections.js';
import { Engine } from '../api/engine.js';
import type { Caller } from '../core/caller.js';
import type { CollectionSummary } from '../core/collections-wire.js';
import { type Reporter, SILENT } from '../core/progress.js';
import type { Server } from '../core/server.js';
import type { TokenClaims } from '../core/token.js';
import { resolveSettings, type Settings } from '../infra/settings/settings.js';

export type { ImportReport } from '../api/searches.js';
export type { Caller, Restriction } from '../core/caller.js';
export type { Document, Span } from '../core/document.js';
export { DocqacError, type ErrorCode, type Failure } from '../core/errors.js';
export type { Insights, InsightsRequest } from '../core/insights-wire.js';
export { LIMITS } from '../core/limits.js';
export type { Metadata } from '../core/metadata.js';
export type { Progress, Reporter } from '../core/progress.js';
export type { Pin, Rules, RulesChange, SomeRules } from '../core/rules-wire.js';
export type * from '../core/wire.js';
export type { DocumentFile, PutOptions } from '../ingest/edits.js';
export type { IngestOptions, IngestReport } from '../ingest/files/ingest-paths.js';
export type { ReindexOptions, ReindexReport } from '../ingest/reindex.js';
export type { SyncOptions } from '../ingest/sync/options.js';
export type { SyncResult } from '../ingest/sync/sync-index.js';
export type { SuggestOptions } from '../search/suggest-options.js';
export type { BackupReport, Collection, CollectionSummary, RestoreOptions, Server, Settings, TokenClaims };

export interface OpenOptions extends Partial<Settings> {
  /** Told of progress, and of anything that the user should know. */
  reporter?: Reporter;
}

export interface Docqac {
  /** Without a caller, with the right to read and change everything. */
  collection(name?: string, caller?: Caller): Collection;
  collections(): Promise<CollectionSummary[]>;
  /** Exports every collection into a folder. */
  backup(folder: string): Promise<BackupReport>;
  /** Adds every collection of a backup, with its rules and searches. */
  restore(folder: string, options?: RestoreOptions): Promise<BackupReport>;
  /** Starts the HTTP service and the reading page, which opens on the named collection. Close it first. */
  serve(homeCollection?: string): Promise<Server>;
  /** Stops the processes that docqac started. Work that is still pending resumes on a later ingest or serve. */
  close(): Promise<void>;
}

/** Opens a data folder, or with `redis` a shared deployment. */
export async function open({ reporter = SILENT, ...settings }: OpenOptions = {}): Promise<Docqac> {
  const engine = await Engine.open(resolveSettings(settings), reporter);
  return {
    collection: (name = 'default', caller) => new Collection(engine, name, caller),
    collections: () => listCollections(engine.store),
    backup: async (folder) => (await import('../api/backup.js')).backUp(engine, folder),
    restore: async (folder, options) => (await import('../api/backup.js')).restore(engine, folder, options),
    serve: async (homeCollection = 'default') => (await import('./http/server.js')).serve(engine, homeCollection),
    close: () => engine.close(),
  };
}

/** Signs a short-lived token for one reader, with the server's signing key. */
export async function signToken(claims: TokenClaims, signingKey: string, lifeSeconds?: number): Promise<string> {
  return (await import('../access/tokens.js')).signToken(claims, signingKey, lifeSeconds);
}
