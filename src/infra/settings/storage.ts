import { availableParallelism, totalmem } from 'node:os';
import { choice, type Definition, expected, integer, list, text } from './definition.js';

function checkRedisUrl(url: string): void {
  if (!/^rediss?:\/\/[^/]+\/?\d*$/.test(url) || !URL.canParse(url)) expected('a URL such as redis://localhost:6379');
}

function checkBlobs(place: string): void {
  const isBucket = /^s3:\/\/[a-z0-9][a-z0-9.-]+(\/[\w-][\w.-]*)*\/?$/.test(place);
  if (!isBucket && /^[a-z][a-z0-9]+:\//i.test(place)) {
    expected('a folder, or s3://BUCKET/PREFIX with only letters, digits, dots, hyphens and underscores in its names');
  }
}

export const STORAGE_SETTINGS = {
  data: text('dir', 'the embedded data folder', '.docqac'),
  redis: text('url', 'use Redis and BullMQ instead of the data folder', undefined, checkRedisUrl),
  redisSentinels: list(
    text('url', "a Sentinel; the host in --redis is then its primary's name", undefined, checkRedisUrl),
  ),
  redisCa: text('file', 'the PEM certificate of the authority behind a rediss:// server', undefined),
  blobs: text('place', 'keep documents and indexes in this folder, or in s3://BUCKET/PREFIX', undefined, checkBlobs),
};

/** For the processes that delete blobs. The default depends on the store. */
export const GRACE_SETTINGS = {
  blobGraceSeconds: {
    ...integer('how long an unused blob stays in a folder or a bucket (default: 600 with Redis, else 0)', 0, 0, 1e8),
    fallback: undefined,
  } as Definition<number | undefined>,
};

const GIGABYTES = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 30;
/** One for each core, and at most two for each gigabyte. */
const PROCESSES = Math.max(1, Math.min(availableParallelism(), Math.floor(2 * GIGABYTES), 256));

export const WORKER_SETTINGS = {
  ...GRACE_SETTINGS,
  concurrency: integer('how many processes index documents', PROCESSES, 1, 256),
  queueMb: integer("how much of a collection's input may wait for workers, in MB", 256, 1, 1_000_000),
  fileSeconds: integer('how long reading and indexing one document may take', 300, 1, 86_400),
  fileMemoryMb: integer('memory for indexing one document, in MB', 3072, 128, 1_000_000),
  ocr: choice('whether scanned pages and images are read', ['on', 'off'], 'on'),
  ocrLanguage: text(
    'codes',
    "the language of scans, as Tesseract's codes: deu, or deu+eng; eng by default",
    undefined,
    (codes) => {
      if (!/^[a-z_]+(\+[a-z_]+)*$/.test(codes)) expected("Tesseract's codes, such as deu or deu+eng");
    },
  ),
  ocrSeconds: integer('how long OCR may take on one page', 120, 1, 86_400),
};

/** Separate from --port, which a server on the same machine reads. Off by default, since several workers would clash. */
export const METRICS_SETTINGS = {
  metricsPort: {
    ...integer("the port for a worker's /metrics, /health and /ready; 0 takes a free one", 0, 0, 65_535),
    fallback: undefined,
  } as Definition<number | undefined>,
};
