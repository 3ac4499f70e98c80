// ONNX Runtime's install script downloads CUDA libraries, and fails the whole install where it cannot. A package has
// no way to switch off a dependency's script, so docqac bundles the runtime and takes the script out of that copy.
// For a checkout's own install, which comes before this, package-lock.json leaves out the runtime's `hasInstallScript`.
// npm 10 and 11 run a locked package's scripts only if it has that mark; `allowScripts: false` does not stop this one.
import { readFileSync, writeFileSync } from 'node:fs';

const path = 'node_modules/onnxruntime-node/package.json';
const manifest = JSON.parse(readFileSync(path, 'utf8'));
writeFileSync(path, JSON.stringify({ ...manifest, scripts: undefined }, undefined, 2));
