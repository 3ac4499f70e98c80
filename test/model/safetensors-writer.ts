import { writeFileSync } from 'node:fs';

/** Each tensor is `{shape, value(n)}`, and is written as F32. */
export function writeSafetensors(path, tensors, metadata) {
  const header = { __metadata__: metadata };
  const data = [];
  let offset = 0;
  for (const [name, { shape, value }] of Object.entries(tensors)) {
    const values = Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, n) => value(n));
    header[name] = { dtype: 'F32', shape, data_offsets: [offset, offset + values.byteLength] };
    offset += values.byteLength;
    data.push(Buffer.from(values.buffer));
  }
  const json = Buffer.from(JSON.stringify(header));
  writeFileSync(path, Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]));
}
