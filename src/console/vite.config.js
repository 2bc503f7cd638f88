export default {
  base: '/console/',
  logLevel: 'warn',
  // Nothing is inlined, because the content security policy allows only files.
  build: { outDir: '../../dist/console', emptyOutDir: true, assetsInlineLimit: 0, manifest: true },
};
