/** A moment that comes again and again. All who wait for the next one share a promise. */
export class Signal {
  private coming: { promise: Promise<void>; resolve(): void } | undefined;

  get isAwaited(): boolean {
    return this.coming !== undefined;
  }

  next(): Promise<void> {
    if (!this.coming) {
      let resolve = (): void => {};
      const promise = new Promise<void>((settle) => (resolve = settle));
      this.coming = { promise, resolve };
    }
    return this.coming.promise;
  }

  fire(): void {
    this.coming?.resolve();
    this.coming = undefined;
  }
}
