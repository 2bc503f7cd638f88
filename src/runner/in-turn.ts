export type InTurn = <Result>(task: () => Promise<Result>) => Promise<Result>;

/** Runs the tasks that it is given one after another. */
export function oneAtATime(): InTurn {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => undefined);
    return result;
  };
}
