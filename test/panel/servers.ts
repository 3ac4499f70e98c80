import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { startCommand } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';

export const ADMIN_KEY = 'the-admin-key-of-this-suite';
export const SIGNING_KEY = 'a-signing-key-of-more-than-32-characters';
export const LEASE = readFileSync('samples/lease.md', 'utf8');

/** The real server, with no model: the panel treats both modes' answers alike, and the suites stay quick. */
export async function startDocqac(args = [], { adminKey, data = scratchFolder(), port = 0 } = {}) {
  const { child, output, finished } = startCommand(['serve', '--json', '--data', data, '--port', port, ...args], {
    env: { HF_HUB_OFFLINE: '1', DOCQAC_MODELS: scratchFolder(), DOCQAC_ADMIN_KEY: adminKey },
  });
  await Promise.race([once(child.stdout, 'data'), finished.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  const { url } = JSON.parse(output.stdout);
  const send = async (method, path, body) => {
    const headers = { 'content-type': 'application/json', ...(adminKey && { authorization: `Bearer ${adminKey}` }) };
    return (await fetch(`${url}/v1/${path}`, { method, headers, body: body && JSON.stringify(body) })).json();
  };
  return {
    url,
    data,
    send,
    async put(collection, { id, ...document }) {
      const path = `${collection}/documents/${encodeURIComponent(id)}`;
      await send('PUT', path, document);
      while ((await send('GET', path)).text !== document.text) await new Promise((resolve) => setTimeout(resolve, 25));
    },
    stop() {
      child.kill();
      return finished;
    },
  };
}

/** Another site, on loopback. */
export async function startSite(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}
