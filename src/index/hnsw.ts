import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { HierarchicalNSW } from 'hnswlib-node';
import { BlobFormat, bufferOf } from './bytes.js';
import type { VectorSearch, Vectors } from './vectors.js';

/** Below this many rows, the exact scan is about as quick. */
export const HNSW_FROM_ROWS = 1000;

const LINKS_PER_NODE = 16;
/** Every edit builds the graph again. A narrow beam there and a wide one in a search find 99.8% of the ten nearest. */
const BUILD_BEAM = 24;
const SEARCH_BEAM = 256;
const SEED = 1;
const ROWS_A_REPORT = 500;

/**
 * hnswlib's own file, less its fp32 copy of the vectors, which would be four times the size of ours. The file is a
 * header, then a record for each row (bottom-layer links, vector, label), then the links of the upper layers.
 */
const FORMAT = new BlobFormat('hnsw', 1, { header: 'u8', links: 'u8', upperLayers: 'u8' });
const HEADER = { bytes: 96, recordBytesAt: 24, labelOffsetAt: 32, vectorOffsetAt: 40 };

/** In bytes. A record's links end where its vector starts. */
function recordLayout(header: Buffer): { recordBytes: number; labelOffset: number; vectorOffset: number } {
  return {
    recordBytes: header.readUInt32LE(HEADER.recordBytesAt),
    labelOffset: header.readUInt32LE(HEADER.labelOffsetAt),
    vectorOffset: header.readUInt32LE(HEADER.vectorOffsetAt),
  };
}

function withoutVectors(file: Buffer, rows: number): Uint8Array {
  const { recordBytes, vectorOffset } = recordLayout(file);
  const links = Buffer.alloc(rows * vectorOffset);
  for (let row = 0, record = HEADER.bytes; row < rows; row++, record += recordBytes) {
    file.copy(links, row * vectorOffset, record, record + vectorOffset);
  }
  const upperLayers = file.subarray(HEADER.bytes + rows * recordBytes);
  return FORMAT.encode({ header: file.subarray(0, HEADER.bytes), links, upperLayers });
}

function withVectors(blob: Uint8Array, vectors: Vectors): Uint8Array[] {
  const { header, links, upperLayers } = FORMAT.decode(blob);
  const { recordBytes, labelOffset, vectorOffset } = recordLayout(bufferOf(header));
  const records = Buffer.alloc(vectors.size * recordBytes);
  for (let row = 0, record = 0; row < vectors.size; row++, record += recordBytes) {
    records.set(links.subarray(row * vectorOffset, (row + 1) * vectorOffset), record);
    records.set(bufferOf(vectors.row(row)), record + vectorOffset);
    records.writeUInt32LE(row, record + labelOffset);
  }
  return [header, records, upperLayers];
}

/** Undefined where the optional package is absent or could not be compiled. */
async function emptyGraph(dimension: number): Promise<HierarchicalNSW | undefined> {
  const library = await import('hnswlib-node').catch(() => undefined);
  return library && new library.default.HierarchicalNSW('ip', dimension);
}

/** hnswlib reads and writes only files. */
async function withScratchFile<Result>(use: (path: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'docqac-hnsw-'));
  try {
    return await use(join(folder, 'graph'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Returns undefined if the exact scan should be used: the document is short, or hnswlib is not installed. */
export async function buildHnsw(
  vectors: Vectors,
  onProgress?: (rows: number) => void,
): Promise<Uint8Array | undefined> {
  const graph = vectors.size >= HNSW_FROM_ROWS && (await emptyGraph(vectors.dimension));
  if (!graph) return undefined;
  graph.initIndex(vectors.size, LINKS_PER_NODE, BUILD_BEAM, SEED);
  for (let row = 0; row < vectors.size; row++) {
    graph.addPoint(Array.from(vectors.row(row)), row);
    if ((row + 1) % ROWS_A_REPORT === 0 || row + 1 === vectors.size) onProgress?.(row + 1);
  }
  return withScratchFile(async (path) => {
    graph.writeIndexSync(path);
    return withoutVectors(await readFile(path), vectors.size);
  });
}

/** Falls back to the exact scan if hnswlib is not installed. */
export async function openHnsw(blob: Uint8Array, vectors: Vectors): Promise<VectorSearch> {
  const graph = await emptyGraph(vectors.dimension);
  if (!graph) return vectors;
  await withScratchFile(async (path) => {
    await writeFile(path, withVectors(blob, vectors));
    graph.readIndexSync(path);
  });
  graph.setEf(SEARCH_BEAM);
  return { nearest: (query, count) => graph.searchKnn(Array.from(query), Math.min(count, vectors.size)).neighbors };
}
