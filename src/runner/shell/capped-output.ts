/** Keeps the start and the end of a stream of text, where a command's first error and its summary are. */
export class CappedOutput {
  private head = '';
  private tail = '';
  private dropped = 0;
  private readonly headLength: number;

  constructor(private readonly cap: number) {
    this.headLength = Math.floor(cap / 3);
  }

  get truncated(): boolean {
    return this.dropped > 0;
  }

  get isEmpty(): boolean {
    return this.head === '';
  }

  append(text: string): void {
    const room = this.headLength - this.head.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    const excess = this.head.length + this.tail.length - this.cap;
    if (excess <= 0) return;
    this.dropped += excess;
    this.tail = this.tail.slice(excess);
  }

  toString(): string {
    const gap = this.truncated ? `\n[${this.dropped} characters left out]\n` : '';
    return (this.head + gap + this.tail).toWellFormed();
  }
}
