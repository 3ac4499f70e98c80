/** A clause of the query DSL. */
export type Query = Record<string, unknown>;

export type Product = 'elasticsearch' | 'opensearch';

/** How to reach a cluster. It holds no secret. */
export interface ClusterAddress {
  url: string;
  product: Product;
  /** PEM. */
  ca?: string;
}
