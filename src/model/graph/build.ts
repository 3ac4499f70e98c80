import type { Checkpoint } from '../checkpoint.js';
import { Safetensors } from '../safetensors.js';
import { Layers, type Precision } from './layers.js';
import { decoderGraph, encoderGraph } from './transformer.js';

export function buildGraphs(
  { weights, backbone, tokeniser, adapter }: Checkpoint,
  precision: Precision,
): { encoder: Uint8Array; decoder: Uint8Array } {
  const changes = adapter && new Safetensors(adapter.path);
  try {
    return {
      encoder: encoderGraph(new Layers(weights, changes, precision), backbone),
      decoder: decoderGraph(new Layers(weights, changes, precision), backbone, tokeniser.keyTokens),
    };
  } finally {
    changes?.close();
  }
}
