import { type Http, rowPanel } from './row-panel.js';

interface TabProps {
  /** An ES|QL row has these only where the query asks for them. */
  hit: { raw: { _index?: string; _id?: string; _routing?: string } };
  dataView: { getIndexPattern(): string };
}

interface Core {
  http: Http;
  theme: { getTheme(): { darkMode: boolean } };
}

interface Registry {
  getAll(): { component?: unknown }[];
  add(view: object): void;
}

declare const __kbnBundles__: { define(key: string, load: () => object, moduleKey: string): void };
declare const __kbnSharedDeps__: {
  React: {
    createElement(type: unknown, props: object): unknown;
    useRef<Value>(initial: null): { current: Value | null };
    useEffect(effect: () => () => void, dependencies: unknown[]): void;
  };
};

function Tab({ hit, dataView, core: { http, theme } }: TabProps & { core: Core }): unknown {
  const { createElement, useEffect, useRef } = __kbnSharedDeps__.React;
  const { _index: index, _id: id, _routing: routing } = hit.raw;
  const pattern = dataView.getIndexPattern() || undefined;
  const container = useRef<HTMLElement>(null);
  useEffect(() => {
    const panel = rowPanel(http, index && id ? { row: { index, id, routing }, pattern } : undefined);
    container.current?.append(panel);
    return () => panel.remove();
  }, [http, index, id, routing, pattern]);
  return createElement('div', { ref: container, style: { colorScheme: theme.getTheme().darkMode ? 'dark' : 'light' } });
}

function addTab(core: Core, registry: Registry): void {
  // Older releases take `component` and give `render` another meaning; the newest take only `render`.
  // The built-in tabs show which of the two this release wants.
  const key = registry.getAll().some((view) => view.component) ? 'component' : 'render';
  registry.add({
    id: 'docqac',
    title: 'Search inside',
    order: 30,
    [key]: ({ hit, dataView }: TabProps) => __kbnSharedDeps__.React.createElement(Tab, { hit, dataView, core }),
  });
}

const plugin = (): object => ({
  setup: (core: Core, plugins: { unifiedDocViewer: { registry: Registry } }) =>
    addTab(core, plugins.unifiedDocViewer.registry),
  start() {},
});

__kbnBundles__.define('plugin/docqac/public', () => ({ plugin }), 'docqac');
