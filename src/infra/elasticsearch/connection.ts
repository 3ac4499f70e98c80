import { readFileSync } from 'node:fs';
import { DocqacError, messageOf } from '../../core/errors.js';
import type { Settings } from '../settings/settings.js';
import type { Authorization } from './driver.js';

/** The cluster that the settings name, with docqac's own credential for it. */
export interface Connection {
  url: string;
  ca?: string;
  authorization?: Authorization;
}

const invalid = (message: string): DocqacError => new DocqacError('invalid_setting', message);
const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** A cloud id is `name:base64(domain[:port]$cluster[$kibana])`. It is decoded here as the URL is the cluster's identity. */
function urlOfCloudId(cloudId: string): string {
  const [domain, cluster] = Buffer.from(cloudId.slice(cloudId.lastIndexOf(':') + 1), 'base64')
    .toString()
    .split('$');
  const url = `https://${cluster}.${domain}`;
  if (cluster && URL.canParse(url)) return url;
  throw invalid('--elasticsearch-cloud-id is no cloud id. Copy it whole from the deployment page.');
}

function authorizationOf(settings: Settings, url: URL): Authorization | undefined {
  const { elasticsearchApiKey: apiKey, elasticsearchAwsRegion: awsRegion } = settings;
  const username = settings.elasticsearchUsername ?? decodeURIComponent(url.username);
  const password = settings.elasticsearchPassword ?? decodeURIComponent(url.password);
  if (awsRegion && (apiKey || username || password))
    throw invalid('Both --elasticsearch-aws-region and another credential were given for the cluster. Keep one.');
  if (awsRegion) return { awsRegion };
  if (apiKey && (username || password))
    throw invalid('Both an API key and a user were given for the cluster. Keep one.');
  if (apiKey) return `ApiKey ${apiKey.includes(':') ? base64(apiKey) : apiKey}`;
  if (username && password) return `Basic ${base64(`${username}:${password}`)}`;
  if (username || password) throw invalid('Give both --elasticsearch-username and --elasticsearch-password.');
}

function readAuthority(path: string): string {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    throw invalid(`--elasticsearch-ca cannot be read: ${messageOf(error)}. Check the path.`);
  }
  // A bundle may hold a private key too, which must not reach the store.
  const certificates = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (certificates) return certificates.join('\n');
  throw invalid(`${path} holds no certificate. Give --elasticsearch-ca a PEM file, such as http_ca.crt.`);
}

export function connectionOf(settings: Settings): Connection | undefined {
  const { elasticsearch, elasticsearchCloudId: cloudId, elasticsearchCa: caPath } = settings;
  if (elasticsearch && cloudId)
    throw invalid('Both --elasticsearch and --elasticsearch-cloud-id were given. Keep one.');
  const given = cloudId ? urlOfCloudId(cloudId) : elasticsearch;
  if (given === undefined) return undefined;
  const url = new URL(given);
  return {
    url: url.origin + url.pathname.replace(/\/$/, ''),
    ca: caPath && readAuthority(caPath),
    authorization: authorizationOf(settings, url),
  };
}

/** docqac's own credential, if it was given for this very cluster. */
export function ownCredentialFor(connection: Connection | undefined, url: string): Authorization | undefined {
  return connection?.url === url ? connection.authorization : undefined;
}
