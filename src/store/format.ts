/** The format of the store's keys, its document records and the wrapping of its blobs. */
export const STORE_FORMAT = 1;
