import { expected, list, text } from './definition.js';

/** A cluster and docqac's own credential for it. The credential is sent to that cluster and to no other. */
export const ELASTICSEARCH_SETTINGS = {
  elasticsearch: text('url', 'the Elasticsearch or OpenSearch cluster', undefined, (url) => {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) expected('a URL such as http://localhost:9200');
  }),
  elasticsearchCloudId: text('id', 'an Elastic Cloud id, in place of the URL', undefined),
  elasticsearchApiKey: text('key', 'an API key for the cluster: the encoded form, or id:key', undefined),
  elasticsearchUsername: text('name', 'a user of the cluster', undefined),
  elasticsearchPassword: text('password', "that user's password", undefined),
  elasticsearchAwsRegion: text(
    'region',
    "sign with this machine's AWS credentials, for a domain in this region",
    undefined,
    (region) => {
      if (!/^[a-z]+(-[a-z]+)+-\d+$/.test(region)) expected('an AWS region such as eu-west-1');
    },
  ),
  elasticsearchKeyIssuers: list(
    text('user', 'a cluster user whose API keys are each named after one reader', undefined),
  ),
  elasticsearchCa: text('file', "a PEM file with the authority that signed the cluster's certificate", undefined),
};
