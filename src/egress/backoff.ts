/** Seconds to wait after so many failed tries: doubling up to a cap, and spread so that retries do not bunch. */
export function backoffSeconds(
  tries: number,
  { first, longest }: { first: number; longest: number },
): number {
  return Math.min(longest, first * 2 ** (tries - 1)) * (0.75 + Math.random() / 2);
}
