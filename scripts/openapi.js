// Writes openapi/openapi.json from the routes. With --check, fails if the file is out of date instead.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createDocsApp } from '../dist/routes/api-docs.js';

const FILE = new URL('../openapi/openapi.json', import.meta.url);

const document = `${JSON.stringify((await createDocsApp()).swagger(), null, 2)}\n`;
if (!process.argv.includes('--check')) {
  mkdirSync(new URL('.', FILE), { recursive: true });
  writeFileSync(FILE, document);
  console.log('Wrote openapi/openapi.json.');
} else if (existsSync(FILE) && readFileSync(FILE, 'utf8') === document) {
  console.log('openapi/openapi.json matches the routes.');
} else {
  console.error('openapi/openapi.json does not match the routes. Run: npm run openapi');
  process.exitCode = 1;
}
