export { checkSchema } from './cache.js';
export { type PreparedArguments, prepareArguments } from './prepare-arguments.js';
export { compileSchema, type Validator } from './validate.js';
export { withoutProperties } from './without-properties.js';
