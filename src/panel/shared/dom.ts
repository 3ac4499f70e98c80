type Attributes = Record<string, string | number | undefined>;
export type Child = Node | string | false | undefined;

const SVG = 'http://www.w3.org/2000/svg';

/** An undefined value removes the attribute. */
export function setAttributes<Target extends Element>(element: Target, attributes: Attributes): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/** Strings become text nodes, never markup. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = setAttributes(document.createElement(tag), attributes);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** A decorative line drawing on a grid of 20 by 20. */
export function icon(path: string): SVGSVGElement {
  const svg = setAttributes(document.createElementNS(SVG, 'svg'), { viewBox: '0 0 20 20', 'aria-hidden': 'true' });
  svg.append(setAttributes(document.createElementNS(SVG, 'path'), { d: path }));
  return svg;
}

/** A constructed sheet needs no `style-src` allowance from the host page. */
export function styledShadow(host: Element, css: string, delegatesFocus = false): ShadowRoot {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  const shadow = host.attachShadow({ mode: 'open', delegatesFocus });
  shadow.adoptedStyleSheets = [sheet];
  return shadow;
}

export function afterPaint(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

export const formatNumber = new Intl.NumberFormat().format;

export function counted(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}
