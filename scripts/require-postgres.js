// The tests run on a real PostgreSQL. Without one, this says how to install it and offers to.
import { offeringToInstall } from '../dist/cli/serve/embedded-database.js';
import { chooseInstallation } from '../dist/db/embedded/installation.js';

try {
  await offeringToInstall(() => chooseInstallation(undefined));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
