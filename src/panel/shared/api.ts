import type { Failure } from '../../core/errors.js';
import type { ErrorResponse } from '../../core/wire.js';

/** A key or token, or a whole `Authorization` value such as `ApiKey …`; or a function that gives one. */
export type Token = string | (() => string | undefined | Promise<string | undefined>);

export type Parameters = Record<string, string | string[] | number | undefined>;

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

  /** A token function is asked once, and again when the server turns its token down. */
  async send<Body>(path: string, init: RequestInit): Promise<Body> {
    const token = this.#currentToken();
    let response = await this.#fetch(path, init, await token);
    if (response?.status === 401 && typeof this.#token === 'function') {
      this.#forget(token);
      response = await this.#fetch(path, init, await this.#currentToken());
    }
    if (response?.status === 204) return undefined as Body;
    const body = await response?.json().catch(() => undefined);
    if (response?.ok && body) return body;
    throw refusalOf(response?.status, body);
  }

  async #fetch(path: string, init: RequestInit, token?: string): Promise<Response | undefined> {
    const headers = new Headers(init.headers);
    if (token) headers.set('authorization', /^(bearer|apikey|basic) /i.test(token) ? token : `Bearer ${token}`);
    return fetch(this.#base + path, { ...init, headers }).catch(() => undefined);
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
