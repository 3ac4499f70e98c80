import { hash } from 'node:crypto';
import { createRequire } from 'node:module';
import { strToU8, zipSync } from 'fflate';
import { DocqacError } from '../../core/errors.js';
import { builtFile } from '../built-files.js';

const ID = 'docqac';
/** The first release that has both the registry of document tabs and the current user in a route's context. */
const OLDEST = { major: 8, minor: 15 };
/** Kibana's installer gives each file the Unix mode in the upper half of its attributes, even if that is 0. */
const READABLE_FILE = { os: 3, attrs: 0o100644 * 2 ** 16 };

/** Returns the version as X.Y.Z. */
export function checkKibanaVersion(given: string): string {
  const [, version, major, minor] = /^v?((\d+)\.(\d+)\.\d+)(?:-[\w.]+)?$/i.exec(given.trim()) ?? [];
  if (!version) {
    const remedy = 'Give all three numbers, such as 8.19.2: Kibana loads a plugin only on an exact match.';
    throw new DocqacError('invalid_input', `"${given}" is no Kibana version. ${remedy}`);
  }
  if ((Number(major) - OLDEST.major || Number(minor) - OLDEST.minor) >= 0) return version;
  const remedy = 'Upgrade Kibana, or link to the reading page from a field instead.';
  throw new DocqacError('invalid_input', `The plugin needs Kibana ${OLDEST.major}.${OLDEST.minor} or later. ${remedy}`);
}

/** The zip that `kibana-plugin install` takes. */
export function kibanaArchive(kibanaVersion: string): Uint8Array {
  const browserCode = builtFile('kibana/public.js');
  const { version: release, license } = createRequire(import.meta.url)('docqac/package.json');
  // Browsers cache the bundle under the plugin's version, so the version must change whenever the bundle does.
  const version = `${release}-b${hash('sha256', browserCode).slice(0, 8)}`;
  const manifest = {
    id: ID,
    version,
    kibanaVersion,
    owner: { name: ID },
    description: "A tab in Discover's document viewer that completes queries for the open document",
    configPath: [ID],
    server: true,
    ui: true,
    requiredPlugins: ['unifiedDocViewer'],
  };
  const files = {
    'kibana.json': JSON.stringify(manifest, null, 2),
    'package.json': JSON.stringify({ name: ID, version, license, kibana: { version: kibanaVersion } }, null, 2),
    'server/index.js': builtFile('kibana/server.cjs'),
    [`target/public/${ID}.plugin.js`]: browserCode,
  };
  return zipSync(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`kibana/${ID}/${path}`, strToU8(text)])),
    READABLE_FILE,
  );
}
