/** Numbers some names from `first`, for use as columns or classes in typed arrays. */
export function enumerate<const Name extends string>(
  names: readonly Name[],
  first = 0,
): Readonly<Record<Name, number>> {
  return Object.fromEntries(names.map((name, n) => [name, first + n])) as Record<Name, number>;
}
