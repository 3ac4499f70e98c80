import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

it("keeps npm from running ONNX Runtime's install script, which downloads CUDA", () => {
  const runtime = JSON.parse(readFileSync('package-lock.json', 'utf8')).packages['node_modules/onnxruntime-node'];
  const remedy = 'npm adds this line to package-lock.json when the runtime is upgraded. Delete it';
  expect(runtime, remedy).not.toHaveProperty('hasInstallScript');
});
