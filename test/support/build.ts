import { execFileSync } from 'node:child_process';

// Child processes and the command run from dist, so tests need it fresh.
export default function build() {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', '--no-types'], { stdio: 'inherit' });
}
