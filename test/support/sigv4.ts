import { createHmac, hash } from 'node:crypto';

/** Made up. */
export const AWS_KEY = {
  AWS_ACCESS_KEY_ID: 'TESTKEY',
  AWS_SECRET_ACCESS_KEY: 'secret-of-the-tests',
  AWS_SESSION_TOKEN: 'session-of-the-tests',
};

const encode = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** The path is encoded a second time, as for every service but S3. */
function canonicalRequest({ method, url, path, headers, sent }, signedHeaders) {
  const query = [...new URL(url, 'http://localhost').searchParams].map((pair) => pair.map(encode));
  return [
    method,
    path.split('/').map(encode).join('/'),
    query
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map((pair) => pair.join('='))
      .join('&'),
    ...signedHeaders.split(';').map((name) => `${name}:${headers[name].trim()}`),
    '',
    signedHeaders,
    hash('sha256', sent),
  ].join('\n');
}

/** An `intercept` that checks Signature Version 4 by AWS's specification, and maps `AWS_KEY` to the given user. */
export function behindAws(region, user) {
  return (request, forward) => {
    const { authorization, 'x-amz-date': time, 'x-amz-security-token': token } = request.headers;
    if (!authorization) {
      return { status: 403, body: { Message: 'User: anonymous is not authorized to perform: es:ESHttpGet' } };
    }
    const signed = /^AWS4-HMAC-SHA256 Credential=(.+), SignedHeaders=(.+), Signature=(.+)$/.exec(authorization);
    if (!signed) return forward();
    const [, credential, signedHeaders, signature] = signed;
    const scope = [time.slice(0, 8), region, 'es', 'aws4_request'];
    const canonical = canonicalRequest(request, signedHeaders);
    const text = ['AWS4-HMAC-SHA256', time, scope.join('/'), hash('sha256', canonical)].join('\n');
    const expected = [...scope, text].reduce(
      (key, part) => createHmac('sha256', key).update(part).digest(),
      Buffer.from(`AWS4${AWS_KEY.AWS_SECRET_ACCESS_KEY}`),
    );
    const isOurs =
      credential === [AWS_KEY.AWS_ACCESS_KEY_ID, ...scope].join('/') && token === AWS_KEY.AWS_SESSION_TOKEN;
    if (!isOurs || signature !== expected.toString('hex')) {
      return { status: 403, body: { message: `The request signature does not match.\n\nExpected:\n${canonical}` } };
    }
    request.user = user;
    return forward();
  };
}
