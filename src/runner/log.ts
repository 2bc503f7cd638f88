/** Lines for the runner's operator. They never hold arguments or results. */
export interface Log {
  info(message: string): void;
  warn(message: string): void;
}
