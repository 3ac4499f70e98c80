import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DocumentContent } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import type { BlobName } from '../../core/manifest.js';
import { SILENT } from '../../core/progress.js';
import type { CollectionStore } from '../../core/store.js';
import { rowNameOf, shortHash } from '../../infra/elasticsearch/row.js';
import type { Settings } from '../../infra/settings/settings.js';
import { readCatalog } from '../../store/catalog.js';
import type { FieldChoice } from '../../store/sync-source.js';
import type { IngestContext } from '../context.js';
import { IngestRun } from '../ingest-run.js';
import { contentOfRows } from './content.js';
import { fetchRows } from './fetch.js';
import { adviceOnChunks } from './notice-chunks.js';
import { type ResolvedSource, type SyncOptions, withResolvedSource } from './options.js';
import { MOST_JOINED_ROWS, type Row, scanRows, selectionOf } from './scan.js';

/** The sample ends at whichever comes first. */
const SAMPLE = { documents: 100, characters: 500_000 };
const SCRATCH = 'sample';

export interface SyncEstimate {
  rows: number;
  fields: FieldChoice;
  /** The rest is projected from this many rows, drawn at random. */
  sampled: number;
  documents: number;
  /** Memory in Redis, or disk when embedded, without the store's own overhead. */
  storedBytes: number;
  /** With this machine's `concurrency`. */
  seconds: number;
  /** Names the flag to add, where the rows seem to be chunks. */
  advice?: string;
}

/** Opens a second, embedded instance with a worker of its own. */
type OpenScratch = (settings: Settings) => Promise<IngestContext & { close(): Promise<void> }>;

interface Sample {
  rows: number;
  /** The documents that the rows would make if all had text, and how many of those were drawn. */
  population: number;
  drawn: number;
  sampled: number;
  documents: DocumentContent[];
}

/** Only a scan tells how many parents there are, and which rows each has. */
async function drawRows({
  cluster,
  source,
  indices,
}: ResolvedSource): Promise<Pick<Sample, 'rows' | 'population'> & { order: Row[] }> {
  if (source.fields.parent !== undefined) {
    const { count, rowsById } = await scanRows(cluster, source, indices, SILENT);
    const parents = [...rowsById.values()].flat().filter(({ parts = [] }) => parts.length <= MOST_JOINED_ROWS);
    const shuffled = parents.map((row) => ({ row, key: shortHash(row.id) })).sort((a, b) => (a.key < b.key ? -1 : 1));
    return {
      rows: count,
      population: parents.length,
      order: shuffled.slice(0, SAMPLE.documents).map(({ row }) => row),
    };
  }
  const query = { function_score: { query: selectionOf(source), random_score: {}, boost_mode: 'replace' } };
  const body = { query, size: SAMPLE.documents, _source: false, track_total_hits: true };
  const { hits, total } = await cluster.search(source.index, body);
  return { rows: total, population: total, order: hits.map((hit) => ({ ...rowNameOf(hit), version: '' })) };
}

async function drawSample(resolved: ResolvedSource): Promise<Sample> {
  const { cluster, source } = resolved;
  const { order, ...counts } = await drawRows(resolved);
  const sample: Sample = { ...counts, drawn: 0, sampled: 0, documents: [] };
  let characters = 0;
  for await (const { found } of fetchRows(
    cluster,
    source,
    order.map((row) => ({ row })),
  )) {
    for (const { each, hits } of found) {
      const { document } = (await contentOfRows(each.row.id, hits, source.fields)) ?? {};
      sample.drawn++;
      sample.sampled += hits.length;
      characters += document?.text.length ?? 0;
      if (document) sample.documents.push(document);
      if (characters >= SAMPLE.characters) return sample;
    }
  }
  return sample;
}

async function bytesIn(collection: CollectionStore): Promise<number> {
  let bytes = (await readCatalog(collection)).segments.reduce((sum, segment) => sum + segment.bytes, 0);
  for await (const entries of collection.documents.entries()) {
    for (const entry of entries) {
      const { blobs = {} } = entry.manifest ?? {};
      bytes += Buffer.byteLength(JSON.stringify(entry));
      for (const name of Object.keys(blobs) as BlobName[]) {
        bytes += (await collection.documents.packed(entry.id, name))?.length ?? 0;
      }
    }
  }
  return bytes;
}

/** Indexes the sample for real, in a data folder of its own. */
async function measureSample(
  settings: Settings,
  open: OpenScratch,
  documents: DocumentContent[],
  { lexicalOnly, signal }: SyncOptions,
): Promise<{ bytes: number; seconds: number }> {
  const data = await mkdtemp(join(tmpdir(), 'docqac-sample-'));
  const scratch = await open({ ...settings, data, redis: undefined, blobs: undefined });
  const index = async (name: string, contents: DocumentContent[]): Promise<void> => {
    const context = { ...(await scratch.writer()), reporter: SILENT };
    const run = new IngestRun(context, name, { lexicalOnly, signal });
    for (const [n, document] of contents.entries()) await run.add({ id: String(n), document });
    const { notEmbedded } = await run.finish();
    if (notEmbedded)
      throw new DocqacError(notEmbedded.error.code, `${notEmbedded.error.message} Or add --lexical-only.`);
  };
  try {
    // Starting the processes and loading the model is paid once, so it must not be multiplied.
    await index('warm-up', Array(settings.concurrency).fill({ text: documents[0].text.slice(0, 20_000) }));
    const startMs = performance.now();
    await index(SCRATCH, documents);
    return { seconds: (performance.now() - startMs) / 1000, bytes: await bytesIn(scratch.store.collection(SCRATCH)) };
  } finally {
    await scratch.close();
    await rm(data, { recursive: true, force: true });
  }
}

/** What a first sync would take. It leaves the store as it is. */
export function estimateSync(
  settings: Settings,
  open: OpenScratch,
  index: string,
  options: SyncOptions,
): Promise<SyncEstimate> {
  return withResolvedSource(settings, index, options, async (resolved) => {
    const { rows, population, drawn, sampled, documents } = await drawSample(resolved);
    const cost =
      documents.length > 0 ? await measureSample(settings, open, documents, options) : { bytes: 0, seconds: 0 };
    const project = (amount: number): number => Math.ceil((amount * population) / (drawn || 1));
    return {
      rows,
      fields: resolved.source.fields,
      sampled,
      documents: project(documents.length),
      storedBytes: project(cost.bytes),
      seconds: project(cost.seconds),
      advice: await adviceOnChunks(resolved.cluster, resolved.source, resolved.indices),
    };
  });
}
