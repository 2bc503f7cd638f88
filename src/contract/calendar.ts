/** Whether it is a day of the calendar, as YYYY-MM-DD. `Date` rolls 30 February over, so it must read back the same. */
export function isDay(text: string): boolean {
  return new Date(`${text}T00:00Z`).toJSON()?.slice(0, 10) === text;
}

export function startsWithDay(time: string): boolean {
  return isDay(time.slice(0, 10));
}
