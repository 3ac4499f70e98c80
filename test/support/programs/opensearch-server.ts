import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

/** OpenSearch refuses to run as root. */
const NOBODY = 65_534;

const isRoot = process.getuid?.() === 0;

/** Where `npm test` installs OpenSearch. Root's home is closed to the user that the server then runs as. */
export const OWN_PREFIX = join(isRoot ? '/opt' : join(homedir(), '.cache'), 'docqac-opensearch');

export interface TestCluster {
  url: string;
  stop(): Promise<void>;
}

/** The conda prefix that holds OpenSearch: `DOCQAC_TEST_OPENSEARCH`, one whose bin folder is on the PATH, or our own. */
function prefixOfOpenSearch(): string | undefined {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => dirname(folder));
  const prefixes = [process.env.DOCQAC_TEST_OPENSEARCH ?? [], onPath, OWN_PREFIX].flat();
  return prefixes.find((prefix) => existsSync(join(prefix, 'libexec/opensearch')));
}

export function hasTestCluster(): boolean {
  return Boolean(process.env.DOCQAC_TEST_CLUSTER_URL || prefixOfOpenSearch());
}

function configure(home: string, folder: string): void {
  // The package lacks these, and the server may not be allowed to make them.
  for (const name of ['plugins', 'extensions']) mkdirSync(join(home, name), { recursive: true });
  for (const name of ['data', 'logs', 'tmp']) mkdirSync(join(folder, name));
  cpSync(join(home, 'config'), join(folder, 'config'), { recursive: true, dereference: true });
  const jvmOptions = join(folder, 'config/jvm.options');
  writeFileSync(jvmOptions, readFileSync(jvmOptions, 'utf8').replace(/logs\/|(?<=HeapDumpPath=)data/g, `${folder}/$&`));
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': 0,
    'transport.port': 0,
    'path.data': join(folder, 'data'),
    'path.logs': join(folder, 'logs'),
    'cluster.routing.allocation.disk.threshold_enabled': false,
  };
  writeFileSync(join(folder, 'config/opensearch.yml'), JSON.stringify(settings));
}

/** The cluster at `DOCQAC_TEST_CLUSTER_URL`, or else a new OpenSearch on a free loopback port. */
export async function startTestCluster(): Promise<TestCluster> {
  const { DOCQAC_TEST_CLUSTER_URL: given } = process.env;
  if (given) return { url: given, stop: async () => {} };
  const prefix = prefixOfOpenSearch();
  if (!prefix) throw new Error("Set DOCQAC_TEST_OPENSEARCH to a conda prefix that holds conda-forge's opensearch.");
  const home = join(prefix, 'libexec/opensearch');
  const folder = mkdtempSync(join(tmpdir(), 'docqac-opensearch-'));
  configure(home, folder);
  if (isRoot) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, folder]);
  const server = spawn(join(home, 'bin/opensearch'), {
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
    cwd: folder,
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      OPENSEARCH_JAVA_HOME: join(prefix, 'lib/jvm'),
      OPENSEARCH_PATH_CONF: join(folder, 'config'),
      OPENSEARCH_TMPDIR: join(folder, 'tmp'),
      OPENSEARCH_JAVA_OPTS: '-Xms1g -Xmx1g',
    },
  });
  const closed = once(server, 'close');
  const kill = (): void => void server.kill('SIGKILL');
  process.on('exit', kill);
  const stop = async (): Promise<void> => {
    kill();
    await closed;
    rmSync(folder, { recursive: true, force: true });
  };
  let log = '';
  server.stderr.on('data', (text) => {
    log += text;
  });
  for await (const line of createInterface(server.stdout)) {
    log += `${line}\n`;
    if (!/recovered \[\d+\] indices/.test(log) || !/\] started$/m.test(log)) continue;
    server.stdout.resume();
    return { url: `http://${/HttpServerTransport.*publish_address \{(.+?)\}/.exec(log)?.[1]}`, stop };
  }
  await stop();
  throw new Error(`OpenSearch ended as it started:\n${log}`);
}
