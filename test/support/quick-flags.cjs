/**
 * V8's flags for a process that lives for seconds, which would otherwise optimise code that it hardly runs.
 * Saved bytecode holds only under the flags that it was made with, so these include the one that `tuneV8` sets.
 */
exports.QUICK_FLAGS = ['--no-opt', '--liftoff-only', '--no-allocation-site-pretenuring'];
