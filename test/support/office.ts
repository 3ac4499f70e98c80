import { strToU8, zipSync } from 'fflate';

export const SCHEMAS = 'http://schemas.openxmlformats.org';

export const zipOf = (parts: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));

/** A part's relationships, from pairs of type and target. Their ids are `r0`, `r1` and so on. */
export const links = (...targets) =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${targets
    .map(
      ([type, target], n) =>
        `<Relationship Id="r${n}" Type="${SCHEMAS}/officeDocument/2006/relationships/${type}" Target="${target}"/>`,
    )
    .join('')}</Relationships>`;
