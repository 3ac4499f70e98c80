import type { IndexOrigin, JoinedRow } from '../../core/manifest.js';
import type { Hit } from '../../infra/elasticsearch/driver.js';
import {
  digestOfFields,
  qualifiedIdOf,
  rowNameOf,
  shortHash,
  textsAt,
  versionOf,
} from '../../infra/elasticsearch/row.js';
import type { SyncSource } from '../../store/sync-source.js';
import { pathsOf } from './fields.js';
import { type RowState, versionSuffixOf } from './plan.js';
import { versionOfJoined } from './scan.js';

/** What a document records of the rows that were fetched for it. They may be newer than the scan that gave `row`. */
export function originOf({ parts, ...row }: RowState, hits: readonly Hit[], source: SyncSource): IndexOrigin {
  const fieldsOf = (sources: unknown): string[] =>
    pathsOf(source.fields).filter((path) => textsAt(sources, path).length > 0);
  const fields = fieldsOf(hits.map((hit) => hit._source));
  const suffix = versionSuffixOf(source);
  if (!parts) {
    const digest = digestOfFields(hits[0]._source, fields);
    return { kind: 'index', ...row, version: versionOf(hits[0]) + suffix, fields, digest };
  }
  const shared = new Set(parts.filter((part) => part.isIdShared).map(qualifiedIdOf));
  const found = hits
    .map((hit) => ({ hit, name: qualifiedIdOf(rowNameOf(hit)) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ hit, name }) => ({
      ...rowNameOf(hit),
      version: versionOf(hit),
      hit,
      isIdShared: shared.has(name) || undefined,
    }));
  const rows = found.map(({ id, routing, isIdShared, hit }): JoinedRow => {
    const own = fieldsOf(hit._source);
    const digest = digestOfFields(hit._source, own);
    return { id, routing, isIdShared, digest, fields: own.length < fields.length ? own : undefined };
  });
  const digest = shortHash(rows.map((each) => each.digest).sort());
  return { kind: 'index', ...row, version: versionOfJoined(found) + suffix, fields, digest, rows };
}
