import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import { defineConfig, type EnvironmentOptions } from 'vite';

const fromRoot = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Node takes about a millisecond to find and link each file, and every small helper would get one of its own. */
const MAIN_OUTPUT = {
  entryFileNames: '[name].js',
  codeSplitting: { groups: [{ name: 'helpers', test: /node_modules.(es-toolkit|zustand)/ }] },
};

/** Everything but Electron itself is bundled, so the packaged app has no `node_modules`. */
function nodeBundle(folder: string, input: Record<string, string>, format: 'es' | 'cjs'): EnvironmentOptions {
  return {
    consumer: 'server',
    resolve: { noExternal: true, external: ['electron'] },
    build: {
      outDir: fromRoot(`dist/${folder}`),
      emptyOutDir: true,
      copyPublicDir: false,
      target: 'node24',
      rolldownOptions: { input, output: format === 'cjs' ? { format, entryFileNames: '[name].cjs' } : MAIN_OUTPUT },
    },
  };
}

export default defineConfig({
  root: fromRoot('renderer'),
  cacheDir: fromRoot('dist/.vite'),
  plugins: [react()],
  worker: { format: 'es' },
  builder: {},
  build: { reportCompressedSize: false, license: { fileName: 'third-party-licenses.md' } },
  environments: {
    client: {
      build: {
        outDir: fromRoot('dist/renderer'),
        emptyOutDir: true,
        target: 'chrome146',
        assetsInlineLimit: 0,
        // Each file is a round trip through the main process, so a launch needs only one sheet and the shell.
        cssCodeSplit: false,
        modulePreload: { polyfill: false },
        rolldownOptions: { output: { codeSplitting: { groups: [{ name: 'shell', tags: ['$initial'] }] } } },
      },
    },
    main: nodeBundle('main', { main: fromRoot('electron/main.ts'), local: fromRoot('electron/local/entry.ts') }, 'es'),
    // A sandboxed preload script cannot be a module.
    preload: nodeBundle('preload', { preload: fromRoot('electron/preload.ts') }, 'cjs'),
  },
});
