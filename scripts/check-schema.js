// Fails if the migrations do not give the tables that prisma/schema describes.
import { readSchema, schemaDiff, withMigratedDatabase } from './schema-diff.js';

const PLANTED = { path: 'planted.prisma', content: 'model PlantedDifference {\n  id Int @id\n}\n' };

const [drift, planted] = await withMigratedDatabase(async (url) => [
  await schemaDiff(url),
  await schemaDiff(url, [...readSchema(), PLANTED]),
]);

if (!planted.includes('CREATE TABLE "PlantedDifference"')) {
  console.error('The schema check is broken: it missed a difference that was planted.');
  process.exitCode = 1;
} else if (drift !== '') {
  console.error(`The migrations lack this. Add it with: npm run migration -- NAME\n\n${drift}`);
  process.exitCode = 1;
} else {
  console.log('The migrations match prisma/schema.');
}
