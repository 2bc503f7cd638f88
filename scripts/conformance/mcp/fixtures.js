// The tools that the suite calls by name. Each is an app whose result is MCP content.
const text = (words) => ({ type: 'text', text: words });
const image = {
  type: 'image',
  mimeType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
};
const audio = {
  type: 'audio',
  mimeType: 'audio/wav',
  data: 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA=',
};
const resource = {
  type: 'resource',
  resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note.' },
};

const returning = (...content) => `export const run = () => (${JSON.stringify({ content })});`;

export const SOURCES = {
  test_simple_text: returning(text('This is a simple text response for testing.')),
  test_image_content: returning(image),
  test_audio_content: returning(audio),
  test_embedded_resource: returning(resource),
  test_multiple_content_types: returning(text('Three kinds:'), image, resource),
  test_error_handling: 'export function run() { throw new Error("It always fails."); }',
  test_tool_with_progress: `export function run(input, ctx) {
    for (const percent of [0, 50, 100]) {
      ctx.progress({ percent });
      for (const until = Date.now() + 600; Date.now() < until; );
    }
    return 'Done.';
  }`,
  test_logging_tool: returning(text('Nothing is logged.')),
  test_streaming_elicitation: returning(text('Nothing is asked.')),
};
