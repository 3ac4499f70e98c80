import { describe, expect, it } from 'vitest';
import { connectionOf, ownCredentialFor } from '../../src/infra/elasticsearch/connection.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { chooseFields } from '../../src/ingest/sync/fields.js';

const [text, keyword] = [{ type: 'text' }, { type: 'keyword' }];
const choose = (properties, options = {}, more = {}) =>
  chooseFields([{ mapping: { properties, ...more } }], options).fields;

describe('choosing fields from a mapping', () => {
  it.each([
    ['a body among other text', { body: text, notes: text, Title: text }, { text: ['body'], title: 'Title' }],
    [
      "the attachment processor's output",
      { data: text, attachment: { properties: { content: text, content_type: text, title: text } } },
      { text: ['attachment.content'], title: 'attachment.title' },
    ],
    [
      "a crawler's page",
      { body_content: text, full_html: text, title: text, url: keyword },
      { text: ['body_content'], url: 'url', html: [] },
    ],
    ['a body that is only HTML', { body_html: text, author: text }, { text: ['body_html'], html: ['body_html'] }],
    [
      'unknown names, without the title and access lists',
      { clauses: text, recitals: text, name: text, _allow_access_control: text, year: { type: 'long' } },
      { text: ['clauses', 'recitals'], title: 'name' },
    ],
    [
      'a body in Markdown',
      { content_markdown: text, author: text },
      { text: ['content_markdown'], markdown: ['content_markdown'] },
    ],
    ['a title alone', { title: text }, { text: ['title'] }],
  ])('finds %s', (_what, properties, expected) => {
    expect(choose(properties)).toMatchObject(expected);
  });

  it('says what to do where there is no text, or a flag names an object', () => {
    expect(() => choose({ code: keyword })).toThrow(/no field of type text.*--text-field/);
    expect(() => choose({ a: { properties: { b: text } } }, { textFields: ['a'] })).toThrow(/object.*a\.b/);
  });

  it('refuses flags for chunks that could do nothing', () => {
    const properties = { body: text, at: { type: 'long' }, parts: { type: 'nested', properties: { of: keyword } } };
    expect(() => choose(properties, { orderField: 'at' })).toThrow(/nothing to sort.*--parent-field/);
    expect(() => choose(properties, { parentField: 'parts.of' })).toThrow(/need no --parent-field/);
    expect(() => choose(properties, { parentField: 'of' })).toThrow(/no field "of"/);
  });

  it('takes a field that only _source can hold', () => {
    expect(choose({ raw: { type: 'object', enabled: false } }, { textFields: ['raw.x'] }).text).toEqual(['raw.x']);
    expect(choose({ a: text }, { textFields: ['b'] }, { dynamic: 'false' }).text).toEqual(['b']);
  });
});

describe("the cluster's address and credential", () => {
  const connect = (given) => connectionOf(resolveSettings(given));

  it('takes a password out of the URL', () => {
    expect(connect({ elasticsearch: 'https://me:p%40ss@Search.example.org:443/es/' })).toEqual({
      url: 'https://search.example.org/es',
      authorization: `Basic ${btoa('me:p@ss')}`,
    });
  });

  it('decodes a cloud id, and encodes an id:key pair', () => {
    const elasticsearchCloudId = `prod:${btoa('eu.example.org:9243$abc123$kib456')}`;
    expect(connect({ elasticsearchCloudId, elasticsearchApiKey: 'id:key' })).toEqual({
      url: 'https://abc123.eu.example.org:9243',
      authorization: `ApiKey ${btoa('id:key')}`,
    });
  });

  it('gives the credential for its own cluster only', () => {
    const connection = connect({ elasticsearch: 'https://a.example.org', elasticsearchApiKey: 'k' });
    expect(ownCredentialFor(connection, 'https://a.example.org')).toBe('ApiKey k');
    expect(ownCredentialFor(connection, 'https://b.example.org')).toBeUndefined();
  });

  it.each([
    [{ elasticsearch: 'localhost:9200' }, /must be a URL/],
    [{ elasticsearchCloudId: 'nonsense' }, /no cloud id/],
    [{ elasticsearch: 'http://a', elasticsearchUsername: 'me' }, /both.*password/],
    [{ elasticsearch: 'http://me:pw@a', elasticsearchApiKey: 'k' }, /Keep one/],
    [{ elasticsearch: 'http://a', elasticsearchCa: 'package.json' }, /holds no certificate/],
  ])('refuses %o', (given, message) => {
    expect(() => connect(given)).toThrow(message);
  });
});
