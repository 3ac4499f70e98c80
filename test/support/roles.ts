/** The actions that each named privilege grants, as prefixes. OpenSearch also takes an action's own name. */
const GRANTS = {
  elasticsearch: { read: ['indices:data/read/'], view_index_metadata: ['indices:admin/get'] },
  opensearch: { read: ['indices:data/read/'] },
};

export function actionOf(method, path) {
  if (path.startsWith('/_search/scroll')) return `indices:data/read/scroll${method === 'DELETE' ? '/clear' : ''}`;
  return path.endsWith('/_search') ? 'indices:data/read/search' : 'indices:admin/get';
}

/** Index patterns are not checked. OpenSearch, unlike Elasticsearch, counts scrolling as an action on the cluster. */
export function isPermitted(product, role, action) {
  const grants = (name) => name === action || GRANTS[product][name]?.some((prefix) => action.startsWith(prefix));
  if (product === 'elasticsearch') return role.indices.flatMap(({ privileges }) => privileges).some(grants);
  if (action.startsWith('indices:data/read/scroll')) return (role.cluster_permissions ?? []).includes(action);
  return role.index_permissions.flatMap(({ allowed_actions }) => allowed_actions).some(grants);
}
