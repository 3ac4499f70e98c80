/** One setting: `cacheMb` is the library option, `--cache-mb` the flag and `DOCQAC_CACHE_MB` the variable. */
export interface Definition<Value> {
  help: string;
  /** The word that stands for the value in `--help`. */
  placeholder: string;
  fallback: Value;
  /** Takes a flag's or a variable's text, or a library option's value. Throws a phrase that says what it expected. */
  parse(given: unknown): Value;
}

export type ValuesOf<Definitions> = {
  [Name in keyof Definitions]: Definitions[Name] extends Definition<infer Value> ? Value : never;
};

export function expected(what: string): never {
  throw new Error(what);
}

export function text<Fallback extends string | undefined>(
  placeholder: string,
  help: string,
  fallback: Fallback,
  check: (value: string) => unknown = () => {},
): Definition<string | Fallback> {
  const parse = (given: unknown): string => {
    if (typeof given !== 'string' || given === '') expected('a non-empty string');
    check(given);
    return given;
  };
  return { help, placeholder, fallback, parse };
}

export function integer(help: string, fallback: number, least: number, most: number): Definition<number> {
  const parse = (given: unknown): number => {
    const value = typeof given === 'string' && /^\s*\d+\s*$/.test(given) ? Number(given) : given;
    if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
    return expected(`a whole number from ${least} to ${most}`);
  };
  return { help, placeholder: 'n', fallback, parse };
}

export function choice<const Value extends string>(
  help: string,
  values: readonly Value[],
  fallback: Value,
): Definition<Value> {
  const parse = (given: unknown): Value =>
    values.find((value) => value.toLowerCase() === String(given).toLowerCase()) ??
    expected(`one of ${values.join(', ')}`);
  return { help: `${help}: ${values.join(', ')}`, placeholder: 'name', fallback, parse };
}

/** Comma-separated as text; an array in the library. */
export function list(item: Definition<string | undefined>): Definition<string[]> {
  const parse = (given: unknown): string[] =>
    (Array.isArray(given) ? given : String(given).split(',')).map((each) => item.parse(String(each).trim()) as string);
  return { help: `${item.help}; separate several with commas`, placeholder: item.placeholder, fallback: [], parse };
}
