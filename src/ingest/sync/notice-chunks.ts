import type { Cluster, Index } from '../../infra/elasticsearch/cluster.js';
import { fieldTypesOf } from '../../infra/elasticsearch/mapping.js';
import { textsAt } from '../../infra/elasticsearch/row.js';
import type { SyncSource } from '../../store/sync-source.js';
import { findOrderField } from './fields.js';
import { selectionOf } from './scan.js';

const SAMPLED_ROWS = 500;
/** What LlamaIndex, Haystack, LangChain, Bedrock and most people call a chunk's parent, the surest first. */
const PARENTS = [
  /(^|\.)(parent|ref|source)_?(doc_?|document_?)?id$/i,
  /(^|\.)(doc|document|file|page)_?id$/i,
  /(^|\.)(parent|source|source_?ur[il]|x-amz-bedrock-kb-source-uri|file_?path|file_?name|path|url)$/i,
];
const VECTOR_TYPES = ['dense_vector', 'knn_vector', 'sparse_vector', 'rank_features'];

/**
 * Says which flag to give where an index seems to hold one row for each chunk: its rows share a parent, and have a
 * position, a vector or an id made from the parent's. A parent alone may be a wiki's parent page or a folder.
 */
export async function adviceOnChunks(
  cluster: Cluster,
  source: SyncSource,
  indices: Index[],
): Promise<string | undefined> {
  if (source.fields.parent !== undefined) return undefined;
  const types = new Map(indices.flatMap(({ mapping }) => fieldTypesOf(mapping)));
  const candidates = PARENTS.flatMap((name) => [...types.keys()].filter((path) => name.test(path)));
  if (candidates.length === 0) return undefined;
  const body = { query: selectionOf(source), size: SAMPLED_ROWS, _source: candidates };
  const { hits } = await cluster.search(source.index, body);
  const hasSigns =
    findOrderField(types) !== undefined || [...types.values()].some((type) => VECTOR_TYPES.includes(type));
  const parent = candidates.find((field) => {
    const values = hits.flatMap(({ _id, _source }) =>
      textsAt(_source, field).filter((value) => hasSigns || _id.startsWith(value)),
    );
    return values.length > hits.length / 2 && new Set(values).size < values.length;
  });
  return (
    parent &&
    `Rows of ${source.index} share their ${parent}, so they seem to be chunks. Add --parent-field ${parent} to join them into documents.`
  );
}
