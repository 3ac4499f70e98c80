export type MetadataValue = string | number | boolean;

export type Metadata = Record<string, MetadataValue | string[]>;
