import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';

/** The name of a tensor in the graph. An empty one skips an optional input. */
export type Value = string;

type Numbers = Float32Array | Int8Array | Uint8Array | Uint16Array | BigInt64Array;
type Attributes = Record<string, number | { float: number } | number[] | string>;

const DATA_TYPES: Record<string, DataType> = {
  Float32Array: DataType.FLOAT,
  Int8Array: DataType.INT8,
  Uint8Array: DataType.UINT8,
  Uint16Array: DataType.UINT16,
  Int32Array: DataType.INT32,
  BigInt64Array: DataType.INT64,
};

const RUNTIME_DOMAIN = 'com.microsoft';
const RUNTIME_OPERATORS = new Set(['MatMulIntegerToFloat', 'MultiHeadAttention']);

function attributeOf([name, value]: [string, Attributes[string]]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: new TextEncoder().encode(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
  return { name, type: AttributeType.FLOAT, f: value.float };
}

/** Declares a value without a shape, since nearly every shape depends on the number of tokens. */
function valueInfo(name: string, kind: { name: string }): MessageInitShape<typeof ValueInfoProtoSchema> {
  return { name, type: { value: { case: 'tensorType', value: { elemType: DATA_TYPES[kind.name] } } } };
}

/** Writes an ONNX graph one operator at a time. */
export class GraphWriter {
  readonly #nodes: MessageInitShape<typeof NodeProtoSchema>[] = [];
  readonly #constants: MessageInitShape<typeof TensorProtoSchema>[] = [];
  readonly #inputs: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];
  readonly #outputs: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];

  input(name: string, kind: Float32ArrayConstructor | Int32ArrayConstructor | Int8ArrayConstructor): Value {
    this.#inputs.push(valueInfo(name, kind));
    return name;
  }

  output(
    name: string,
    kind: Float32ArrayConstructor | Uint16ArrayConstructor | Int8ArrayConstructor,
    value: Value,
  ): void {
    this.#nodes.push({ opType: 'Identity', input: [value], output: [name] });
    this.#outputs.push(valueInfo(name, kind));
  }

  constant(values: Numbers, shape = [values.length]): Value {
    const name = `constant${this.#constants.length}`;
    const rawData = new Uint8Array(values.buffer as ArrayBuffer, values.byteOffset, values.byteLength);
    this.#constants.push({ name, dataType: DATA_TYPES[values.constructor.name], dims: shape.map(BigInt), rawData });
    return name;
  }

  scalar(value: number, kind: { of(value: number): Numbers } = Float32Array): Value {
    return this.constant(kind.of(value), []);
  }

  integers(...values: number[]): Value {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  apply(operator: string, inputs: Value[], attributes: Attributes = {}): Value {
    return this.#add(operator, inputs, attributes, 1)[0];
  }

  /** Cuts the last axis into equal parts. */
  split(value: Value, parts: number): Value[] {
    return this.#add('Split', [value], { axis: -1, num_outputs: parts }, parts);
  }

  /** Cuts the second axis into `parts`, whose sizes are in `lengths`. */
  splitByLengths(value: Value, lengths: Value, parts: number): Value[] {
    return this.#add('Split', [value, lengths], { axis: 1 }, parts);
  }

  toBytes(): Uint8Array {
    const model = create(ModelProtoSchema, {
      irVersion: 10n,
      opsetImport: [{ version: 21n }, { domain: RUNTIME_DOMAIN, version: 1n }],
      graph: {
        name: 'docqac',
        node: this.#nodes,
        initializer: this.#constants,
        input: this.#inputs,
        output: this.#outputs,
      },
    });
    return toBinary(ModelProtoSchema, model);
  }

  #add(opType: string, input: Value[], attributes: Attributes, outputs: number): Value[] {
    const name = `${opType}${this.#nodes.length}`;
    const output = Array.from({ length: outputs }, (_, n) => `${name}.${n}`);
    const domain = RUNTIME_OPERATORS.has(opType) ? RUNTIME_DOMAIN : '';
    this.#nodes.push({ name, opType, domain, input, output, attribute: Object.entries(attributes).map(attributeOf) });
    return output;
  }
}
