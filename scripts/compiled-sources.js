import { register } from 'node:module';

register('./typescript-hooks.js', import.meta.url);

/** Gives `use` all the exports of these modules of `src/`, which are compiled as they are loaded. */
export async function withCompiledSources(modules, use) {
  const load = (name) => import(new URL(`../src/${name}.js`, import.meta.url).href);
  return use(Object.assign({}, ...(await Promise.all(modules.map(load)))));
}
