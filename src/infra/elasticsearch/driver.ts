/** A clause of the query DSL. */
export type Query = Record<string, unknown>;

export type Product = 'elasticsearch' | 'opensearch';

/** The header with which a credential that has the privilege acts as another user. */
export const RUN_AS_HEADERS: Record<Product, string> = {
  elasticsearch: 'es-security-runas-user',
  opensearch: 'opendistro_security_impersonate_as',
};

/** How to reach a cluster. It holds no secret. */
export interface ClusterAddress {
  url: string;
  product: Product;
  /** PEM. */
  ca?: string;
}

/** An `Authorization` header, or the region for which to sign with this process's own AWS credentials. */
export type Authorization = string | { awsRegion: string };

/** Who the cluster takes a credential for. */
export interface Identity {
  /** For an API key, this is its owner. */
  user: string;
  apiKeyName?: string;
}

export interface RetryPolicy {
  timeoutMs: number;
  retries: number;
}

export interface Hit {
  _index: string;
  _id: string;
  _routing?: string;
  _primary_term?: number;
  _seq_no?: number;
  _version?: number;
  _source?: Record<string, unknown>;
  matched_queries?: string[];
}

export interface SearchAnswer {
  _scroll_id?: string;
  timed_out: boolean;
  _shards: { total: number; successful: number; failed: number };
  hits: { total?: { value: number }; hits: Hit[] };
  aggregations?: unknown;
}

export interface FieldMapping {
  type?: string;
  dynamic?: boolean | string;
  properties?: Record<string, FieldMapping>;
}

export interface IndexState {
  mappings?: FieldMapping;
  settings?: { index?: { uuid?: string; verified_before_close?: string } };
}

export interface SearchCall {
  index: string;
  body: Record<string, unknown>;
  scroll?: string;
  preference?: string;
  ignore_unavailable?: boolean;
  allow_partial_search_results: false;
}

export interface CallOptions {
  headers: Record<string, string>;
  /** Set only for docqac's own calls. A reader's call must never be signed, or it would have docqac's rights. */
  awsRegion?: string;
}

/** All that docqac asks of a cluster. Each call carries its own credential, and throws its client's errors. */
export interface Driver {
  /** Open and closed indices, by name. */
  indices(target: string, options: CallOptions): Promise<Record<string, IndexState>>;
  search(call: SearchCall, options: CallOptions): Promise<SearchAnswer>;
  scroll(id: string, keepAlive: string, options: CallOptions): Promise<SearchAnswer>;
  clearScroll(id: string, options: CallOptions): Promise<unknown>;
  /** Undefined where the cluster took the caller for its anonymous user. */
  identity(options: CallOptions): Promise<Identity | undefined>;
  close(): Promise<void>;
}

/** What the errors of both clients have in common. There is no status where no answer came. */
export interface ClientError extends Error {
  meta?: {
    statusCode?: number | null;
    headers?: Record<string, unknown> | null;
    body?: {
      error?: string | { reason?: string; root_cause?: { reason?: string }[] };
      /** AWS refuses a request with one of these, before it reaches the cluster. */
      message?: string;
      Message?: string;
    };
  };
}
