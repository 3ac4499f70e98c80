import { resolve } from 'node:path';
import { DocqacError } from '../../core/errors.js';

export type ByteRange = [start: number, length: number];

/** Where an object store is. It holds no credential. */
export interface Address {
  /** An absolute path, or s3://BUCKET/PREFIX. */
  url: string;
  /** Of a bucket that is not on AWS. */
  endpoint?: string;
  region?: string;
}

/** Immutable byte strings by name, in a folder or a bucket. A fault is always thrown, and never reads as absence. */
export interface ObjectStore {
  /** Undefined where there is no such object. A truncated one gives fewer bytes than the range asks for. */
  get(name: string, range?: ByteRange): Promise<Uint8Array | undefined>;
  /** Resolves once the object is durable. A name is only ever given the same bytes. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  /** Succeeds where there is no such object. */
  delete(name: string): Promise<void>;
}

export const isBucket = (url: string): boolean => url.startsWith('s3://');

/** Takes a bucket's endpoint and region from the variables that AWS's own tools read. */
export function addressOf(given: string, env = process.env): Address {
  if (!isBucket(given)) return { url: resolve(given) };
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;
  if (endpoint && !(/^https?:\/\/[^@?#]+$/.test(endpoint) && URL.canParse(endpoint))) {
    throw new DocqacError('invalid_setting', 'AWS_ENDPOINT_URL_S3 must be a URL such as http://localhost:8333.');
  }
  return {
    url: given.replace(/\/+$/, ''),
    ...(endpoint && { endpoint: endpoint.replace(/\/+$/, '') }),
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
  };
}

export const describeAddress = ({ url, endpoint }: Address): string => (endpoint ? `${url} at ${endpoint}` : url);

/** Every fault counts as one that may pass, a refusal too, so that no document is ever failed because of it. */
export function unreachable(address: Address, problem: string, cause?: unknown): DocqacError {
  return new DocqacError('unavailable', `The blobs in ${describeAddress(address)} are out of reach: ${problem}`, {
    cause,
    publicMessage: 'The storage that holds the documents is out of reach. Try again.',
  });
}
