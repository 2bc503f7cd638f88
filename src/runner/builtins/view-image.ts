import { ToolError } from '../../sdk/tool-error.js';
import { builtin, filePath } from './builtin.js';

/** Within what providers take for one picture, once it is base64. */
const LARGEST_IMAGE = 3_750_000;

/** How each kind of file starts, in hex. A name's extension can be wrong. */
const SIGNATURES = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};

export const viewImage = builtin({
  name: 'view_image',
  category: 'read',
  description: 'Gives a PNG, JPEG, GIF or WebP picture.',
  input: { path: filePath },
  async run({ path }, { workspace }) {
    const file = await workspace.locate(path);
    const bytes = await workspace.read(file, LARGEST_IMAGE);
    const start = bytes.toString('hex', 0, 12);
    const [contentType] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
    if (!contentType) {
      throw new ToolError('validation', `${file.path} is not a PNG, JPEG, GIF or WebP picture.`, {
        hint: 'For SVG and other text, use read_file.',
      });
    }
    // As MCP content, which a model is shown as a picture and never as base64 text.
    return { content: [{ type: 'image', mimeType: contentType, data: bytes.toString('base64') }] };
  },
});
