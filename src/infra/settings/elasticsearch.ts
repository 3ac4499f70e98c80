import { text } from './definition.js';

export const ELASTICSEARCH_SETTINGS = {
  elasticsearch: text('url', 'the Elasticsearch or OpenSearch cluster', undefined),
};
