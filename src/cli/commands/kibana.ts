import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Command, Option } from 'commander';
import { DocqacError, messageOf } from '../../core/errors.js';
import { addCommand } from '../command.js';
import { printResult } from '../output.js';

export function addKibanaCommands(program: Command): void {
  addCommand<{ kibanaVersion: string; output?: string }>(program, {
    usage: 'kibana-plugin',
    summary: 'Write the Kibana plugin as a zip, for one exact Kibana version',
    examples: ['docqac kibana-plugin --kibana-version 8.19.2'],
    flags: [
      new Option('--kibana-version <X.Y.Z>', 'the version of Kibana that will load it').makeOptionMandatory(),
      new Option('--output <file>', 'where to write it (default: docqac-kibana-X.Y.Z.zip)'),
    ],
    async run({ flags, json }) {
      const { checkKibanaVersion, kibanaArchive } = await import('../../server/kibana/archive.js');
      const kibanaVersion = checkKibanaVersion(flags.kibanaVersion);
      const path = resolve(flags.output ?? `docqac-kibana-${kibanaVersion}.zip`);
      await writeFile(path, kibanaArchive(kibanaVersion)).catch((error) => {
        throw new DocqacError(
          'invalid_input',
          `The zip cannot be written: ${messageOf(error)}. Choose another --output.`,
        );
      });
      printResult(json, { path, kibanaVersion }, () => [
        `Wrote ${path}`,
        'Stop Kibana. In its folder, run these two; a first install needs only the second:',
        '  bin/kibana-plugin remove docqac',
        `  bin/kibana-plugin install ${pathToFileURL(path)}`,
      ]);
    },
  });
}
