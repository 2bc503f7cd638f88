import { CallFailure } from '../../contract/call-error.js';
import { pointerTo } from '../../json/index.js';

/** An argument, or the context, that cannot be written into the request. */
export class UnfitArgument extends CallFailure {
  readonly pointer: string;

  constructor(argument: string | undefined, message: string) {
    super('validation', message);
    this.pointer = argument === undefined ? '' : pointerTo('', argument);
  }
}

/** Each piece costs this many characters more, which bounds the number of pieces too. */
const PIECE_COST = 100;

/**
 * Bounds what is written into one part of a request. A long name is repeated for each item of its list, so
 * arguments of modest size could otherwise come to gigabytes.
 */
export class Room {
  private left: number;

  constructor(
    private readonly part: string,
    mebibytes: number,
  ) {
    this.left = mebibytes * 1024 * 1024;
  }

  /** `encode`, made to use up this room. */
  for(encode: (text: string) => string): (text: string) => string {
    return (text) => {
      this.left -= text.length + PIECE_COST;
      if (this.left >= 0) return encode(text);
      throw new UnfitArgument(
        undefined,
        `The arguments are too many or too long to be written into ${this.part}.`,
      );
    };
  }
}
