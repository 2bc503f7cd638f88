// Free of dependencies and of Node's own modules, so that the SDK and the console can use it too.
export * from './column.js';
export * from './decode.js';
export * from './indent.js';
export * from './parse.js';
export * from './stringify.js';
export * from './value.js';
