// Installs the dependencies unless they are in place. JavaScript, because it runs before any compiler is there.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** @type {(path: string) => {version: string, packages: Record<string, {version: string, optional?: boolean}>}} */
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

const isInstalled = Object.entries(readJson('package-lock.json').packages).every(([folder, { version, optional }]) => {
  const manifest = `${folder}/package.json`;
  return folder === '' || optional || (existsSync(manifest) && readJson(manifest).version === version);
});

if (!isInstalled) {
  console.error('Installing dependencies, which takes a minute or two.');
  const install = 'npm install --no-save --include=dev --no-audit --no-fund --loglevel=error';
  process.exitCode = spawnSync(install, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1;
}
