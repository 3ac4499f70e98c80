import type { Failure } from '../../core/errors.js';
import type { ErrorResponse } from '../../core/wire.js';

/** A key or token, or a whole `Authorization` value such as `ApiKey …`; or a function that gives one. */
export type Token = string | (() => string | undefined | Promise<string | undefined>);

export type Parameters = Record<string, string | string[] | number | undefined>;

/** How long a server may take to begin its answer. */
const TIMEOUT_MS = 15_000;

export type Request = RequestInit & { timeoutMs?: number };

class RequestError extends Error {
  constructor(
    readonly code: Failure['code'],
    message: string,
  ) {
    super(message);
  }
}

/** The failure in a refusal's body. A proxy in between may answer in a shape of its own. */
export function refusalOf(status: number | undefined, body: unknown): RequestError {
  const error = (body as Partial<ErrorResponse> | undefined)?.error;
  if (error?.code) return new RequestError(error.code, error.message);
  if (status === 401 || status === 403) return new RequestError('unauthorised', 'Sign in, then try again.');
  return new RequestError('unavailable', 'The server cannot be reached. Try again in a moment.');
}

export function failureIn(error: unknown): Failure {
  return { code: error instanceof RequestError ? error.code : 'unavailable', message: (error as Error)?.message };
}

export function queryString(parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value = []]) =>
    [value].flat().map((each) => [name, `${each}`]),
  );
  return String(new URLSearchParams(given));
}

/** docqac's HTTP interface for one collection. */
export class Api {
  readonly #base: string;
  readonly #token?: Token;
  #keptToken?: Promise<string | undefined>;

  constructor(endpoint: string, collection: string, token?: Token) {
    this.#base = `${endpoint.replace(/\/$/, '')}/v1/${encodeURIComponent(collection)}/`;
    this.#token = token;
  }

  get<Body>(path: string, parameters: Parameters, signal?: AbortSignal): Promise<Body> {
    return this.send(`${path}?${queryString(parameters)}`, { signal });
  }

  async send<Body>(path: string, request: Request): Promise<Body> {
    const response = await this.open(path, request);
    if (response.status === 204) return undefined as Body;
    const body = await response.json().catch(() => undefined);
    if (body) return body;
    throw refusalOf(undefined, undefined);
  }

  /** A successful response, with its body unread. A token function is asked once, and again when its token is turned down. */
  async open(path: string, request: Request): Promise<Response> {
    const token = this.#currentToken();
    let response = await this.#fetch(path, request, await token);
    if (response.status === 401 && typeof this.#token === 'function') {
      this.#forget(token);
      response = await this.#fetch(path, request, await this.#currentToken());
    }
    if (response.ok) return response;
    throw refusalOf(response.status, await response.json().catch(() => undefined));
  }

  async #fetch(path: string, { timeoutMs = TIMEOUT_MS, ...init }: Request, token?: string): Promise<Response> {
    const headers = new Headers(init.headers);
    if (token) headers.set('authorization', /^(bearer|apikey|basic) /i.test(token) ? token : `Bearer ${token}`);
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), timeoutMs);
    const signal = init.signal ? AbortSignal.any([init.signal, late.signal]) : late.signal;
    try {
      return await fetch(this.#base + path, { ...init, headers, signal });
    } catch {
      if (late.signal.aborted) throw new RequestError('unavailable', 'The server did not answer in time. Try again.');
      throw refusalOf(undefined, undefined);
    } finally {
      clearTimeout(timer);
    }
  }

  #currentToken(): Promise<string | undefined> {
    const token = this.#keptToken ?? Promise.resolve(typeof this.#token === 'function' ? this.#token() : this.#token);
    token.catch(() => this.#forget(token));
    this.#keptToken = token;
    return token;
  }

  /** Several requests may fail with the same token. Only the first discards it, so a new one is fetched only once. */
  #forget(token: Promise<unknown>): void {
    if (this.#keptToken === token) this.#keptToken = undefined;
  }
}
