/** The format of the store's keys. Format 2 has the collection index and blobs outside the store, of which format 1 knows nothing. */
export const STORE_FORMAT = 2;

/** The shard of the store's own keys. No collection's name starts with an underscore. */
export const ROOT = '_store';
export const FORMAT_KEY = 'format';
export const FORMAT_ENTRY = [FORMAT_KEY, Buffer.from(String(STORE_FORMAT))] as const;

/** A record that names bundles has a later format, so that a running process of an earlier release leaves it alone. */
export const RECORD_FORMAT = { plain: 1, bundled: 2 } as const;

/** The format of the wrapping of a blob. Format 2 added planes of bytes, and format 3 deflate's dictionary. */
export const BLOB_FORMAT = { plain: 1, planes: 2, dictionary: 3 } as const;
