import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { runCommand } from '../support/command.js';
import { describeUnlessMissing } from '../support/needs.js';
import { freePort, tlsConfig } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';

/** The proxy's connections come from this loopback address, which tells them from direct ones. */
const FROM_PROXY = '127.0.0.2';

describeUnlessMissing(spawnSync('tinyproxy', ['-v']).error && 'tinyproxy', 'a download behind a proxy', () => {
  let env;
  let proxyAddress;
  let requests;

  beforeAll(async () => {
    const { 'tls-cert-file': certificate, 'tls-key-file': key } = await tlsConfig();
    // Like the real hub, this one redirects to its storage.
    const hub = createServer({ cert: readFileSync(certificate), key: readFileSync(key) }, (request, response) => {
      requests.push(request.socket.remoteAddress);
      if (request.url === '/storage') response.end('{}');
      else response.writeHead(302, { location: '/storage' }).end();
    });
    await once(hub.listen(0, '127.0.0.1'), 'listening');
    const [port, path] = [await freePort(), join(scratchFolder(), 'tinyproxy.conf')];
    writeFileSync(path, `Port ${port}\nListen 127.0.0.1\nBind ${FROM_PROXY}\nTimeout 60\nBasicAuth ann secret\n`);
    const proxy = spawn('tinyproxy', ['-d', '-c', path]);
    let log = '';
    proxy.stdout.on('data', (text) => {
      log += text;
    });
    await vi.waitUntil(() => log.includes('Accepting connections'), { timeout: 30_000 });
    proxyAddress = `127.0.0.1:${port}`;
    const unset = Object.keys(process.env).filter((name) => /_proxy$|^HF_/i.test(name));
    env = {
      ...Object.fromEntries(unset.map((name) => [name, undefined])),
      HF_ENDPOINT: `https://127.0.0.1:${hub.address().port}`,
      NODE_EXTRA_CA_CERTS: certificate,
    };
    return () => {
      proxy.kill('SIGKILL');
      hub.close();
    };
  });
  beforeEach(() => {
    requests = [];
  });

  /** The files are no model, so the command fails once it has them. */
  async function pull(variables) {
    const models = scratchFolder();
    const flags = ['--models', models, '--embedder', 'team/model', '--model', 'team/model'];
    const { stderr } = await runCommand(['models', 'pull', ...flags], { env: { ...env, ...variables } });
    return { stderr, read: () => readFileSync(join(models, 'team/model/main/tokenizer.json'), 'utf8') };
  }

  it.each([
    ['HTTPS_PROXY', () => ({ HTTPS_PROXY: `http://ann:secret@${proxyAddress}` }), FROM_PROXY],
    ['https_proxy with no scheme', () => ({ https_proxy: `ann:secret@${proxyAddress}` }), FROM_PROXY],
    ['NO_PROXY', () => ({ HTTPS_PROXY: `http://${proxyAddress}`, NO_PROXY: 'example.org,127.0.0.1' }), '127.0.0.1'],
  ])('follows %s', async (_, variables, source) => {
    const { read } = await pull(variables());
    expect(read()).toBe('{}');
    expect(new Set(requests)).toEqual(new Set([source]));
  });

  it("gives the proxy's refusal, without the password", async () => {
    const { stderr } = await pull({ HTTPS_PROXY: `http://ann:mistyped@${proxyAddress}` });
    expect(stderr).toMatch(/Cannot download.*Proxy.*40[17].*HTTPS_PROXY/);
    expect(stderr).not.toContain('mistyped');
    expect(requests).toEqual([]);
  });
});
