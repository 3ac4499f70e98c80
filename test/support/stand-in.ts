import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { afterAll } from 'vitest';
import { actionOf, isPermitted } from './roles.js';

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

const VENDOR_JSON = 'application/vnd.elasticsearch+json';
const WHO_AM_I = { elasticsearch: '/_security/_authenticate', opensearch: '/_plugins/_security/authinfo' };
export const RUN_AS = { elasticsearch: 'es-security-runas-user', opensearch: 'opendistro_security_impersonate_as' };

export const basic = (name) => `Basic ${btoa(`${name}:${name}-password`)}`;
export const apiKeyOf = (name) => btoa(`${name}:${name}-key`);

export function failure(status, type, reason) {
  return { status, body: { error: { root_cause: [{ type, reason }], type, reason }, status } };
}

/** A hidden field matches nothing. */
function blind(query, hidden) {
  if (Array.isArray(query)) return query.map((each) => blind(each, hidden));
  if (typeof query !== 'object' || query === null) return query;
  const isAbout = (clause) => hidden.some((field) => clause?.field === field || Object.hasOwn(Object(clause), field));
  if (Object.values(query).some(isAbout)) return { match_none: {} };
  return Object.fromEntries(Object.entries(query).map(([key, value]) => [key, blind(value, hidden)]));
}

/**
 * Puts what cannot be had here in front of a real cluster, after the two products' API specifications: the media type
 * and product header of Elasticsearch, authentication, and index, document and field security.
 *
 * `users` maps a name to `{query?, hidden?, masked?, isBarred?, maySync?, runsAs?}`, and may be changed while it runs.
 * A user signs in with `basic(name)` or `apiKeyOf(name)`, and may act as those in `runsAs` with this product's header.
 * With `role`, in the product's own format, that decides what they may do. With `keyOwner`, the entry is an API key
 * that this user made.
 * `intercept(request, forward)` may be set to change any answer.
 */
export async function startStandIn(cluster, { product = 'elasticsearch', users, tls }) {
  const standIn = { users, requests: [], intercept: (_request, forward) => forward() };

  async function answer({ method, url, path, body, headers, user: holder }) {
    if (!users[holder]) return failure(401, 'security_exception', `unable to authenticate for REST request [${path}]`);
    const runAs = headers[RUN_AS[product]];
    if (runAs && !users[holder].runsAs?.includes(runAs)) {
      return failure(403, 'security_exception', `user [${holder}] is unauthorized to run as [${runAs}]`);
    }
    const name = runAs || holder;
    const user = users[name];
    const isVendorBody = headers['content-type']?.startsWith(VENDOR_JSON);
    if (isVendorBody && product === 'opensearch')
      return { status: 406, body: { error: 'Content-Type is not supported' } };
    if (isVendorBody && !headers.accept.startsWith(VENDOR_JSON)) {
      return failure(400, 'media_type_header_exception', 'A compatible version is required on both headers');
    }
    if (path === WHO_AM_I[product]) {
      const isKey = !runAs && headers.authorization.startsWith('ApiKey');
      const key = isKey && { username: user.keyOwner ?? name, api_key: { id: apiKeyOf(name), name } };
      return { status: 200, body: product === 'opensearch' ? { user_name: name } : { username: name, ...key } };
    }
    const isSearch = /^\/[^/]+\/_search$/.test(path) && !url.includes('scroll');
    const action = actionOf(method, path);
    const mayAct = user.role ? isPermitted(product, user.role, action) : isSearch || user.maySync;
    if (user.isBarred || path === '/' || !mayAct) {
      return failure(403, 'security_exception', `action [${action}] is unauthorized for user [${name}]`);
    }
    const { query = { match_all: {} }, hidden = [], masked = [] } = user;
    const must = blind(body?.query ?? { match_all: {} }, hidden);
    const asked = isSearch ? { ...body, query: { bool: { must, filter: query } } } : body;
    const reply = await cluster.send(method === 'GET' && asked ? 'POST' : method, url, asked && JSON.stringify(asked));
    const found = await reply.json();
    for (const { _source: source = {} } of found.hits?.hits ?? []) {
      for (const field of hidden) delete source[field];
      for (const field of masked) source[field] &&= '5d41402abc4b2a76';
    }
    return { status: reply.status, body: found };
  }

  async function handle(incoming, response) {
    const { method, url, headers } = incoming;
    const sent = await text(incoming);
    const signsIn = (name) => [basic(name), `ApiKey ${apiKeyOf(name)}`].includes(headers.authorization);
    const body = sent ? JSON.parse(sent) : undefined;
    const request = {
      method,
      url,
      path: url.split('?')[0],
      headers,
      sent,
      body,
      user: Object.keys(users).find(signsIn),
    };
    standIn.requests.push(request);
    const reply = await standIn.intercept(request, () => answer(request));
    if (!reply) return response.destroy();
    const namesItself = product === 'elasticsearch' && reply.status !== 401;
    response.writeHead(reply.status, {
      'content-type':
        namesItself && headers.accept?.startsWith(VENDOR_JSON)
          ? `${VENDOR_JSON};compatible-with=8`
          : 'application/json',
      ...(namesItself && { 'x-elastic-product': 'Elasticsearch' }),
    });
    response.end(JSON.stringify(reply.body));
  }

  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(standIn, { url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}` });
}
