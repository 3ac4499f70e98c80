import type { Restriction } from '../core/caller.js';
import type { DocumentEntry } from '../core/manifest.js';
import type { CollectionStore } from '../core/store.js';
import type { TokenClaims } from '../core/token.js';
import { qualifiedIdOf } from '../infra/elasticsearch/row.js';
import { documentIdOf, mirroredRowOf, mirrors } from './mirrors.js';

/** The documents that a token names, by id or by row, as far as its filter allows them too. */
export class NamedDocuments implements Restriction {
  readonly #listed: ReadonlySet<string> | undefined;

  constructor(
    private readonly collection: CollectionStore,
    private readonly claims: Pick<TokenClaims, 'documents' | 'row' | 'digest'>,
    private readonly filtered: Restriction | undefined,
  ) {
    this.#listed = claims.documents && new Set(claims.documents);
  }

  async readable(entries: readonly DocumentEntry[]): Promise<DocumentEntry[]> {
    const named = entries.filter((entry) => this.#names(entry));
    return this.filtered ? this.filtered.readable(named) : named;
  }

  find(): Promise<string[]> {
    return this.#ids();
  }

  async list({ after, limit }: { after?: string; limit: number }): Promise<{ ids: string[]; next?: string }> {
    const rest = (await this.#ids()).filter((id) => after === undefined || id > after);
    return { ids: rest.slice(0, limit), next: rest.length > limit ? rest[limit - 1] : undefined };
  }

  async #ids(): Promise<string[]> {
    const { row } = this.claims;
    return row ? [await documentIdOf(this.collection, row)] : [...(this.#listed ?? [])].sort();
  }

  #names(entry: DocumentEntry): boolean {
    if (this.claims.row && !mirrors(entry, this.claims.row)) return false;
    const origin = mirroredRowOf(entry);
    if (this.claims.digest !== undefined)
      return origin?.digest === this.claims.digest && this.#listed?.has(entry.id) === true;
    // A host that lists an `_id` which several rows share may mean any of them, perhaps another tenant's.
    return this.#listed?.has(origin?.isIdShared ? qualifiedIdOf(origin) : entry.id) ?? true;
  }
}
