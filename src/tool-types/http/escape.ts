/** Percent-encodes all but the characters that mean nothing in any part of a URL. */
export function escapeUrl(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replace(
    /[!'()]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
}

/** Leaves reserved characters as they are, except those that would end the parameter or change its text. */
export function escapeUrlKeepingReserved(text: string): string {
  return text.replace(/[^:/?@!$'()*,=[\]]+/g, escapeUrl);
}

/** A header carries printable ASCII. Anything else, a line break above all, is percent-encoded. */
export function escapeHeader(text: string): string {
  return text.replace(/[^\x20-\x7e]+/g, escapeUrl);
}

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}
