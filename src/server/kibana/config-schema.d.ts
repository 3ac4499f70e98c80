/** Kibana supplies this package at run time, and does not publish it. These are the parts that the plugin uses. */
declare module '@kbn/config-schema' {
  type Schema = object;
  export const schema: {
    object(properties: Record<string, Schema>): Schema;
    maybe(type: Schema): Schema;
    oneOf(types: Schema[]): Schema;
    literal(value: string): Schema;
    string(options: { minLength?: number; maxLength?: number }): Schema;
    number(options: { min: number; max: number }): Schema;
    uri(options: { scheme: string[] }): Schema;
  };
}
