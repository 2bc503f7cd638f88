import { withServer } from './server.js';
import { importAndExport, readMcpTools } from './tool-sets.js';

/** The tools of GitHub's MCP server, in through the import and out in all five formats. */
export function run(dataDirectory) {
  const tools = readMcpTools(dataDirectory);
  return withServer(async (createTenant) => {
    const { imported, strict, misses } = await importAndExport(await createTenant(), tools);
    return {
      passed: tools.length > 0 && misses.length === 0,
      summary: `${imported} of ${tools.length} tools imported and exported in five formats; ${strict} have an OpenAI strict form`,
      misses,
    };
  });
}
