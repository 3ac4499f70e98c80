import { createRequire } from 'node:module';
import type { InferenceSession } from 'onnxruntime-node';

type Runtime = typeof import('onnxruntime-node');

let runtime: Runtime | undefined;

/** ONNX Runtime, loaded on first use. It reads its telemetry switch as it loads. */
export function onnxRuntime(): Runtime {
  if (!runtime) {
    process.env.ORT_DISABLE_TELEMETRY = '1';
    runtime = createRequire(import.meta.url)('onnxruntime-node') as Runtime;
  }
  return runtime;
}

/** One thread for each session: cores are used by processes, and a second thread is slower whenever its core is busy. */
export function openSession(
  graph: string | Uint8Array,
  options: InferenceSession.SessionOptions = {},
): Promise<InferenceSession> {
  return onnxRuntime().InferenceSession.create(graph as string, {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    // Input shapes seldom repeat, so a memory plan kept for each would only grow.
    enableMemPattern: false,
    logSeverityLevel: 4,
    ...options,
  });
}
