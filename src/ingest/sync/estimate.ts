import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DocumentContent } from '../../core/document.js';
import { DocqacError } from '../../core/errors.js';
import type { BlobName } from '../../core/manifest.js';
import { SILENT } from '../../core/progress.js';
import type { CollectionStore } from '../../core/store.js';
import type { Settings } from '../../infra/settings/settings.js';
import { readCatalog } from '../../store/catalog.js';
import type { FieldChoice } from '../../store/sync-source.js';
import type { IngestContext } from '../context.js';
import { IngestRun } from '../ingest-run.js';
import { contentOfRow } from './content.js';
import { pathsOf } from './fields.js';
import { type ResolvedSource, type SyncOptions, withResolvedSource } from './options.js';
import { selectionOf } from './scan.js';

/** The sample ends at whichever comes first. */
const SAMPLE = { rows: 100, characters: 500_000, rowsPerPage: 10 };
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
}

/** Opens a second, embedded instance with a worker of its own. */
type OpenScratch = (settings: Settings) => Promise<IngestContext & { close(): Promise<void> }>;

interface Sample {
  rows: number;
  sampled: number;
  documents: DocumentContent[];
}

async function drawSample({ cluster, source }: ResolvedSource): Promise<Sample> {
  const query = { function_score: { query: selectionOf(source), random_score: {}, boost_mode: 'replace' } };
  const drawn = await cluster.search(source.index, {
    query,
    size: SAMPLE.rows,
    _source: false,
    track_total_hits: true,
  });
  const sample: Sample = { rows: drawn.total, sampled: 0, documents: [] };
  let characters = 0;
  for (let start = 0; start < drawn.hits.length && characters < SAMPLE.characters; start += SAMPLE.rowsPerPage) {
    const values = drawn.hits.slice(start, start + SAMPLE.rowsPerPage).map((hit) => hit._id);
    const body = { query: { ids: { values } }, size: values.length, _source: pathsOf(source.fields) };
    for (const hit of (await cluster.search(source.index, body)).hits) {
      const document = await contentOfRow(hit._source, source.fields);
      sample.sampled++;
      characters += document?.text.length ?? 0;
      if (document) sample.documents.push(document);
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
  const scratch = await open({ ...settings, data, redis: undefined });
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
    const { rows, sampled, documents } = await drawSample(resolved);
    const cost =
      documents.length > 0 ? await measureSample(settings, open, documents, options) : { bytes: 0, seconds: 0 };
    const project = (amount: number): number => Math.ceil((amount * rows) / (sampled || 1));
    return {
      rows,
      fields: resolved.source.fields,
      sampled,
      documents: project(documents.length),
      storedBytes: project(cost.bytes),
      seconds: project(cost.seconds),
    };
  });
}
