export function secondsFromNow(seconds: number): Date {
  return new Date(Date.now() + seconds * 1000);
}

export function timeText(time: Date | null): string | null {
  return time === null ? null : time.toISOString();
}

export function hasPassed(time: Date | null): boolean {
  return time !== null && time.getTime() <= Date.now();
}
