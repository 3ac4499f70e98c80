import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import yauzl from 'yauzl';
import { scratchFolder } from '../support/scratch.js';
import { startSite } from './servers.js';

const BASE_PATH = '/base';
/** The pattern of Discover's data view: an alias. */
export const DATA_VIEW = 'legal-docs';

/** A stand-in for `@kbn/config-schema`, which is not published. Like the real one, it refuses unknown keys. */
const CONFIG_SCHEMA = `
  const type = (fits) => ({ fits });
  exports.schema = {
    object: (shape) => type((value) =>
      value instanceof Object && Object.keys({ ...shape, ...value }).every((key) => shape[key]?.fits(value[key]))),
    maybe: (inner) => type((value) => value === undefined || inner.fits(value)),
    oneOf: (types) => type((value) => types.some((each) => each.fits(value))),
    literal: (only) => type((value) => value === only),
    string: ({ minLength = 0, maxLength = Infinity }) =>
      type((value) => typeof value === 'string' && value.length >= minLength && value.length <= maxLength),
    number: ({ min, max }) => type((value) => typeof value === 'number' && value >= min && value <= max),
    uri: ({ scheme }) => type((value) => URL.canParse(value) && scheme.includes(new URL(value).protocol.slice(0, -1))),
  };
`;

/** Kibana's browser side: its bundle loader, its shared React, and each generation of Discover's document viewer. */
const DISCOVER = `
  import * as React from 'react';
  import { createRoot } from 'react-dom/client';

  const bundles = new Map();
  globalThis.__kbnSharedDeps__ = { React };
  globalThis.__kbnBundles__ = {
    define(key, load, moduleKey) {
      if (bundles.has(key)) throw new Error(key + ' is defined twice');
      bundles.set(key, () => load(moduleKey));
    },
  };

  const NodeTab = ({ view, props }) => {
    const node = React.useRef(null);
    React.useEffect(() => view.render(node.current, props), [view, props]);
    return React.createElement('div', { ref: node });
  };
  const GENERATIONS = {
    'component or DOM render': {
      builtIn: { component: () => null },
      draw: (view, props) => view.render ? React.createElement(NodeTab, { view, props }) : React.createElement(view.component, props),
    },
    'component only': { builtIn: { component: () => null }, draw: (view, props) => React.createElement(view.component, props) },
    'element render only': { builtIn: { render: () => null }, draw: (view, props) => view.render(props) },
  };

  const http = {
    async post(path, options) {
      const response = await fetch('${BASE_PATH}' + path, { ...options, method: 'POST' });
      const body = await response.json();
      if (response.ok) return body;
      throw Object.assign(new Error(response.statusText), { response, body });
    },
  };

  globalThis.startDiscover = (generation, darkMode) => {
    const { builtIn, draw } = GENERATIONS[generation];
    const views = [{ id: 'doc_view_table', ...builtIn }];
    const registry = { getAll: () => [...views], add: (view) => views.push(view) };
    const core = { http, theme: { getTheme: () => ({ darkMode }) } };
    const plugin = bundles.get('plugin/docqac/public')().plugin({});
    plugin.setup(core, { unifiedDocViewer: { registry } });
    plugin.start(core, {});
    const root = createRoot(document.querySelector('section'));
    document.querySelector('h1').textContent = views[1].title;
    document.body.style.background = darkMode ? '#0b1628' : '#fff';
    document.body.style.color = darkMode ? '#fff' : '#000';
    // The flyout turns to another document on an arrow key, unless the key seems to come from an input.
    globalThis.pageTurns = 0;
    const onKeyDown = (event) => {
      if (event.target instanceof HTMLInputElement || !/^Arrow(Left|Right)$/.test(event.key)) return;
      event.preventDefault();
      globalThis.pageTurns++;
    };
    const dataView = { getIndexPattern: () => '${DATA_VIEW}' };
    const flyout = (raw) => React.createElement('div', { onKeyDown }, draw(views[1], { hit: { raw }, dataView }));
    globalThis.showRow = (raw) => root.render(React.createElement(React.StrictMode, null, flyout(raw)));
  };
`;

const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Discover</title>
  <main><h1></h1><section></section></main><script src="/discover.js"></script><script src="/plugin.js"></script>`;

/** Unpacks a zip as the installer does, modes included, into a Kibana folder. Returns the plugin's folder. */
export async function installPlugin(zipPath, home = scratchFolder()) {
  if (existsSync(join(home, 'plugins/docqac'))) throw new Error('Plugin docqac already exists.');
  function write(name, content, mode?) {
    const path = join(home, name.replace(/^kibana\//, 'plugins/'));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
  }
  write('node_modules/@kbn/config-schema/index.js', CONFIG_SCHEMA);
  const zip = await yauzl.openPromise(zipPath);
  for await (const entry of zip.eachEntry()) {
    write(entry.fileName, await buffer(await zip.openReadStreamPromise(entry)), entry.externalFileAttributes >>> 16);
  }
  return join(home, 'plugins/docqac');
}

export const removePlugin = (home, id) => rmSync(join(home, 'plugins', id), { recursive: true });

function loadRoutes(folder, settings, version) {
  const { kibanaVersion } = JSON.parse(readFileSync(join(folder, 'kibana.json'), 'utf8'));
  if (kibanaVersion !== version) throw new Error(`FATAL: the plugin is only compatible with ${kibanaVersion}.`);
  // Tests may run as root, which reads any file. Kibana does not.
  const unreadable = readdirSync(folder, { recursive: true }).find(
    (path) => !(statSync(join(folder, path)).mode & 0o400),
  );
  if (unreadable) throw new Error(`EACCES: permission denied, open '${unreadable}'`);
  const { config, plugin } = createRequire(import.meta.url)(join(folder, 'server'));
  if (!config.schema.fits(settings)) throw new Error('The settings are refused.');
  const routes = [];
  const router = { post: (route, handler) => routes.push({ ...route, handler }) };
  const instance = plugin({ config: { get: () => settings } });
  instance.setup({ http: { createRouter: () => router } });
  instance.start();
  return routes;
}

/**
 * Serves Discover and the plugin's routes. The `user` cookie names who is signed in,
 * and `search(user, request)` answers for Elasticsearch.
 */
export async function startKibana(folder, settings, search, version = '8.19.2') {
  const routes = loadRoutes(folder, settings, version);
  const bundled = () => buildSync({ stdin: { contents: DISCOVER, resolveDir: '.' }, bundle: true, write: false });
  let discover;

  async function answerRoute(route, request, response) {
    const send = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    const body = await json(request);
    if (!route.validate.body.fits(body)) return send(400, { message: 'The body is invalid.' });
    const username = /user=(\w+)/.exec(request.headers.cookie)[1];
    const core = {
      elasticsearch: { client: { asCurrentUser: { search: async (parameters) => search(username, parameters) } } },
      security: { authc: { getCurrentUser: () => ({ username }) } },
    };
    const events = { aborted$: { subscribe: (listener) => response.on('close', listener) } };
    const responses = {
      ok: (options) => send(200, options.body),
      customError: (options) => send(options.statusCode, options.body),
    };
    await route.handler({ core: Promise.resolve(core) }, { body, events }, responses).catch(() => send(500, {}));
  }

  const site = await startSite((request, response) => {
    const route = routes.find(({ path }) => request.url === BASE_PATH + path);
    if (route) return answerRoute(route, request, response);
    if (request.url === '/plugin.js') return response.end(readFileSync(join(folder, 'target/public/docqac.plugin.js')));
    discover ??= bundled().outputFiles[0].text;
    if (request.url === '/discover.js') return response.end(discover);
    response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': "default-src 'self'" }).end(PAGE);
  });

  async function call(user, row, operation, pattern = DATA_VIEW) {
    const options = {
      method: 'POST',
      headers: { cookie: `user=${user}` },
      body: JSON.stringify({ row, pattern, operation }),
    };
    const response = await fetch(site.url + BASE_PATH + routes[0].path, options);
    return { status: response.status, body: await response.json() };
  }
  return { ...site, routes, call };
}
