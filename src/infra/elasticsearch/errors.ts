import { DocqacError, type ErrorCode } from '../../core/errors.js';
import type { ClientError, ClusterAddress, Product } from './driver.js';

const CODE_BY_STATUS: Record<number, ErrorCode> = {
  400: 'invalid_input',
  401: 'unauthorised',
  403: 'forbidden',
  404: 'not_found',
};
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  invalid_input: 'Correct the query or the index name.',
  unauthorised:
    'Give --elasticsearch with --elasticsearch-api-key, with --elasticsearch-username and a password, or on AWS with --elasticsearch-aws-region.',
  not_found: 'Check the name of the index.',
  unavailable: 'Check the URL, that the cluster is up, and --elasticsearch-ca if it has its own authority.',
};
const ROLES: Record<Product, string> = {
  elasticsearch: 'The credential needs the read and view_index_metadata privileges on the index.',
  opensearch:
    'The role needs read and indices:admin/get on the index, and the cluster permissions indices:data/read/scroll and indices:data/read/scroll/clear.',
};
const AWS_POLICY =
  "Give --elasticsearch-aws-region the domain's region, and allow es:ESHttpGet, es:ESHttpPost and es:ESHttpDelete in its access policy.";

/** The client's own error is not kept as the cause: it holds the request's headers. */
export function explain(error: ClientError, { url, product }: ClusterAddress): DocqacError {
  if (error.name === 'CredentialsProviderError') {
    const remedy = 'Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give this machine a role.';
    return new DocqacError('invalid_setting', `No AWS credentials were found for ${url} (${error.message}). ${remedy}`);
  }
  const { statusCode: status, body } = error.meta ?? {};
  const refusal = body?.error;
  const fromAws = refusal === undefined ? (body?.Message ?? body?.message) : undefined;
  const fromCluster = typeof refusal === 'string' ? refusal : (refusal?.root_cause?.[0]?.reason ?? refusal?.reason);
  // After its first line, AWS quotes the request that it expected, session token included.
  const reason = fromCluster ?? fromAws?.split('\n')[0].replace(/\.$/, '');
  const code = CODE_BY_STATUS[status ?? 0] ?? 'unavailable';
  const cause = status ? `answered ${status}${reason ? `: ${reason}` : ''}` : `gave no answer: ${error.message}`;
  const remedy = REMEDIES[code] ?? (fromAws ? AWS_POLICY : ROLES[product]);
  return new DocqacError(code, `The cluster at ${url} ${cause}. ${remedy}`);
}
