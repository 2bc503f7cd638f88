// Connection failures, lack of resources, a shutdown in progress; sockets; and Prisma's codes for the same.
const OUTAGE_CODE =
  /^(08...|53...|57P0.|25P03|E(CONN\w+|PIPE|NOENT|TIMEDOUT|NOTFOUND|AI_AGAIN|\w+UNREACH)|P10(01|02|08|17)|P20(24|28|37))$/;
const OUTAGE_MESSAGE =
  /connection terminated|terminating connection|timeout exceeded when trying to connect|connection error|not queryable|database system is|reach database server|closed the connection|ConnectionClosed|DatabaseNotReachable|pool after calling end|connect E[A-Z]+/i;

/** Whether an error from the database means that it is away, rather than that the statement was wrong. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = 'code' in error ? String(error.code) : '';
  return OUTAGE_CODE.test(code) || OUTAGE_MESSAGE.test(error.message) || isOutage(error.cause);
}
