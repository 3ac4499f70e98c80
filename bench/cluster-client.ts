import { randomUUID } from 'node:crypto';
import { Client } from '@opensearch-project/opensearch';
import { startTestCluster } from '../test/support/programs/opensearch-server.js';

const ROWS_PER_BULK = 5000;

/** A real OpenSearch for one benchmark. The indices that it makes have one shard, and go when it is closed. */
export class BenchmarkCluster {
  readonly #indices: string[] = [];
  readonly #client: Client;

  private constructor(
    readonly url: string,
    private readonly stop: () => Promise<void>,
  ) {
    this.#client = new Client({ node: url, requestTimeout: 600_000 });
  }

  static async start(): Promise<BenchmarkCluster> {
    const { url, stop } = await startTestCluster();
    return new BenchmarkCluster(url, stop);
  }

  async createIndex(mappings: Record<string, unknown> = {}): Promise<string> {
    const index = `docqac-benchmark-${randomUUID()}`;
    const settings = { number_of_shards: 1, number_of_replicas: 0, refresh_interval: '-1' };
    await this.#client.indices.create({ index, body: { settings, mappings } });
    this.#indices.push(index);
    return index;
  }

  /** Returns once the rows can be searched. Two batches are under way at a time. */
  async load(index: string, rows: Iterable<{ id?: string; source: object }>): Promise<void> {
    let lines: string[] = [];
    let indexing: Promise<void> | undefined;
    const send = async (body: string): Promise<void> => {
      const answer = await this.#client.transport.request({
        method: 'POST',
        path: `/${index}/_bulk?filter_path=errors`,
        bulkBody: body,
      });
      if (answer.body.errors) throw new Error('OpenSearch refused some rows.');
    };
    for (const { id, source } of rows) {
      if (lines.push(`${JSON.stringify({ index: { _id: id } })}\n${JSON.stringify(source)}\n`) < ROWS_PER_BULK)
        continue;
      const earlier = indexing;
      indexing = send(lines.join(''));
      lines = [];
      await earlier;
    }
    await Promise.all([indexing, lines.length > 0 && send(lines.join(''))]);
    await this.#client.indices.refresh({ index });
  }

  async remove(index: string, ids: string[]): Promise<void> {
    await this.#client.deleteByQuery({ index, refresh: true, body: { query: { ids: { values: ids } } } });
  }

  async close(): Promise<void> {
    for (const index of this.#indices) await this.#client.indices.delete({ index });
    await this.#client.close();
    await this.stop();
  }
}
