import { type Command, Option } from 'commander';
import { ELASTICSEARCH_SETTINGS } from '../../infra/settings/elasticsearch.js';
import { MODEL_FILE_SETTINGS } from '../../infra/settings/model.js';
import { WORKER_SETTINGS } from '../../infra/settings/storage.js';
import { addCommand } from '../command.js';
import type { SyncFlags } from '../run-sync.js';

const paths = (given: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...given.split(',').map((path) => path.trim()),
];

export function addSyncCommands(program: Command): void {
  addCommand<SyncFlags>(program, {
    usage: 'sync <index>',
    summary: 'Mirror an Elasticsearch or OpenSearch index, alias or pattern in a protected collection',
    examples: [
      'docqac sync contracts --elasticsearch http://localhost:9200 --watch',
      'docqac sync chunks --elasticsearch http://localhost:9200 --parent-field doc_id --metadata-field team',
      `docqac sync 'docs-*' --elasticsearch http://localhost:9200 --query '{"term": {"status": "published"}}' --public`,
    ],
    settings: [ELASTICSEARCH_SETTINGS, WORKER_SETTINGS, MODEL_FILE_SETTINGS],
    flags: [
      new Option(
        '--text-field <path>',
        'a field that holds text; may be repeated (default: from the mapping)',
      ).argParser(paths),
      new Option('--html-field <path>', 'a field that holds text as HTML; may be repeated').argParser(paths),
      new Option('--markdown-field <path>', 'a field that holds text as Markdown; may be repeated').argParser(paths),
      new Option('--title-field <path>', 'the field that holds the title (default: from the mapping)'),
      new Option('--url-field <path>', 'the field that holds the URL (default: from the mapping)'),
      new Option('--metadata-field <path>', 'a field to filter by; may be repeated').argParser(paths),
      new Option('--parent-field <path>', 'join the rows that share this field into one document, with it as the id'),
      new Option('--order-field <path>', "the field that gives each chunk's position (default: from the mapping)"),
      new Option('--query <json>', 'follow only the rows that match this query clause'),
      new Option('--public', "do not apply the cluster's access rules to the collection"),
      new Option('--lexical-only', 'skip embedding'),
      new Option('--watch', 'go on following the index; with --redis, as a job that the workers run'),
      new Option('--every <seconds>', 'how often --watch looks for changes').default(5).argParser(Number),
      new Option('--unwatch', 'with --redis, remove that job').conflicts(['watch', 'dryRun']),
      new Option('--dry-run', 'estimate memory and time from a sample, and store nothing'),
      new Option('--force', 'let the collection change to another index, or be emptied'),
    ],
    run: async (invocation) => (await import('../run-sync.js')).runSync(invocation),
  });
}
