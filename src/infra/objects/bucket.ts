import { setTimeout as sleep } from 'node:timers/promises';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import aws4 from 'aws4';
import { Agent } from 'undici';
import { messageOf } from '../../core/errors.js';
import { asBuffer } from '../backend.js';
import { backOffMs } from '../retry.js';
import { type Address, type ByteRange, type ObjectStore, unreachable } from './object-store.js';

const TRIES = 4;
const RETRY_PAUSE = { firstMs: 100, longestMs: 1000 };
/** A try ends after this long without a byte. A reader is waiting, while a write may wait for the bucket's disks. */
const SILENCE_MS = { GET: 2500, PUT: 15_000, DELETE: 15_000 };
/** Bounds a call with its wait for a connection and all its tries, so that calls to a slow bucket do not pile up. */
const DEADLINE = { ms: 60_000, bytesPerMs: 250 };
const CONNECTIONS = 64;

type Method = keyof typeof SILENCE_MS;

interface Reply {
  status: number;
  bytes: Buffer;
  /** S3's name for the error. */
  code?: string;
}

const mayPass = ({ status, code }: Reply): boolean =>
  status >= 500 || status === 429 || status === 408 || status === 409 || code === 'RequestTimeout';

function remedyFor({ status, code }: Reply): string {
  if (code === 'NoSuchBucket') return ' Create the bucket.';
  if (status === 301 || code === 'AuthorizationHeaderMalformed') return " Set AWS_REGION to the bucket's region.";
  return status === 403 ? ' Check the credentials, and that they may get, put, delete and list objects.' : '';
}

/** An S3-compatible bucket. Credentials come from where AWS's own tools find them. */
export class Bucket implements ObjectStore {
  readonly #credentials = defaultProvider();
  readonly #agent = new Agent({ connections: CONNECTIONS, connectTimeout: SILENCE_MS.GET });
  /** An object's URL is this and its name. */
  readonly #base: string;

  constructor(private readonly address: Address) {
    const [bucket, ...prefix] = address.url.slice('s3://'.length).split('/');
    const aws = `s3.${address.region}.amazonaws.com${address.region?.startsWith('cn-') ? '.cn' : ''}`;
    // AWS's certificates do not cover a bucket's host if its name has a dot.
    const onAws = bucket.includes('.') ? `https://${aws}/${bucket}` : `https://${bucket}.${aws}`;
    this.#base = [address.endpoint ? `${address.endpoint}/${bucket}` : onAws, ...prefix, ''].join('/');
  }

  async get(name: string, range?: ByteRange): Promise<Uint8Array | undefined> {
    const reply = await this.#call('GET', name, { range });
    if (reply.code === 'NoSuchKey') return undefined;
    if (reply.status === 416) return new Uint8Array();
    this.#check(reply);
    // A server may ignore the range.
    return range && reply.status === 200 ? reply.bytes.subarray(range[0], range[0] + range[1]) : reply.bytes;
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    this.#check(await this.#call('PUT', name, { body: asBuffer(bytes) }));
  }

  async delete(name: string): Promise<void> {
    const reply = await this.#call('DELETE', name, {});
    if (reply.code !== 'NoSuchKey') this.#check(reply);
  }

  #check(reply: Reply): void {
    if (reply.status < 300) return;
    const answer = [reply.status, reply.code].join(' ').trim();
    throw unreachable(this.address, `the bucket answered ${answer}.${remedyFor(reply)}`);
  }

  async #call(method: Method, name: string, { body, range }: { body?: Buffer; range?: ByteRange }): Promise<Reply> {
    const credentials = await this.#credentials().catch((cause) => {
      const remedy = 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the process a role.';
      throw unreachable(this.address, `there are no credentials. ${remedy}`, cause);
    });
    const { origin, host, pathname: path } = new URL(this.#base + name);
    const { region } = this.address;
    const unsigned = {
      ...(body && { 'Content-Type': 'application/octet-stream' }),
      ...(range && { Range: `bytes=${range[0]}-${range[0] + range[1] - 1}` }),
    };
    // The signature covers the body's hash, so the bucket refuses a body that changed on the way.
    const { headers } = aws4.sign({ service: 's3', region, method, host, path, body, headers: unsigned }, credentials);
    const signal = AbortSignal.timeout(
      DEADLINE.ms + Math.ceil((body?.length ?? range?.[1] ?? 0) / DEADLINE.bytesPerMs),
    );
    const limits = { signal, headersTimeout: SILENCE_MS[method], bodyTimeout: SILENCE_MS[method] };
    for (let tries = 1; ; tries++) {
      try {
        const request = { origin, path, method, body, headers: headers as Record<string, string>, ...limits };
        const { statusCode: status, body: stream } = await this.#agent.request(request);
        const bytes = Buffer.from(await stream.arrayBuffer());
        const code = status < 300 ? undefined : /<Code>(\w+)<\/Code>/.exec(bytes.toString())?.[1];
        const reply = { status, bytes, code };
        if (!mayPass(reply) || tries === TRIES) return reply;
      } catch (cause) {
        if (tries === TRIES || signal.aborted) {
          const reason = messageOf(cause) || (cause as NodeJS.ErrnoException).code;
          throw unreachable(this.address, `the bucket gave no answer (${reason}).`, cause);
        }
      }
      // The jitter keeps many throttled calls from coming back together.
      await sleep(backOffMs(tries - 1, RETRY_PAUSE) * (0.5 + Math.random()));
    }
  }
}
