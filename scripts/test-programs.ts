// Installs the servers and the browser that the tests start, where they are missing and this machine has the means.
// What cannot be had here is skipped by name, or fails in CI.
import { spawnSync } from 'node:child_process';
import { findChromium } from '../test/support/programs/chromium.js';
import { hasTestCluster, OWN_PREFIX } from '../test/support/programs/opensearch-server.js';
import { REDIS_SERVER } from '../test/support/programs/redis-server.js';
import { findWeed, SEAWEEDFS_PREFIX } from '../test/support/programs/seaweedfs-server.js';

const isInstalled = (program: string): boolean => !spawnSync(program, ['--version']).error;

function run(program: string, ...args: string[]): void {
  console.error(`Running ${program} ${args.join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const { status } = spawnSync(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  if (status !== 0) console.error(`${program} failed. Run that command yourself to see why; its tests cannot run.`);
}

const packages = [
  ...(isInstalled(REDIS_SERVER) ? [] : ['redis-server']),
  ...(isInstalled('tinyproxy') ? [] : ['tinyproxy-bin']),
  ...(findChromium() ? [] : ['chromium', 'fonts-noto-core', 'fonts-noto-cjk']),
];
if (packages.length > 0 && process.getuid?.() === 0 && isInstalled('apt-get')) {
  run('apt-get', 'update');
  run('apt-get', 'install', '--yes', '--no-install-recommends', ...packages);
}
const fromCondaForge = [
  ...(hasTestCluster() ? [] : [[OWN_PREFIX, 'opensearch=3.5.0']]),
  ...(findWeed() ? [] : [[SEAWEEDFS_PREFIX, 'seaweedfs=4.18']]),
];
for (const [prefix, program] of isInstalled('micromamba') ? fromCondaForge : []) {
  // Without --override-channels, those of the user's own configuration would be searched too.
  run('micromamba', 'create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', program);
}
