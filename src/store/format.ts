/** The format of the store's keys. Format 2 has the collection index, which a release that reads only format 1 would not keep up. */
export const STORE_FORMAT = 2;

/** The format of a document's record and of the wrapping of a blob. */
export const VALUE_FORMAT = 1;
