const MIB = 1024 * 1024;

export const LIMITS = {
  /** The URL and the headers. A user's whole message must fit in a search, at nine bytes for a Chinese character. */
  headBytes: 64 * 1024,
  bodyBytes: 4 * MIB,
  resultBodyBytes: 11 * MIB,
  importBodyBytes: 32 * MIB,
  /** Of a page or a claim, and of the calls that are admitted together. */
  pageBytes: 32 * MIB,
  /** Of a list or object that is read field by field, which the inside of users' JSON is not. */
  members: 30_000,
  schemaBytes: MIB,
  metadataBytes: 8 * 1024,
  storedResultBytes: 10 * MIB,
  modelResultCharacters: 25_000,
  toolsPerTenant: 20_000,
  /** Of the names and selectors of a tenant's toolsets together, which every call may need. */
  toolsetBytes: 8 * MIB,
  catalogBytes: 64 * MIB,
  /** Of the definitions in one page of a list, or in one request of an agent to its model. */
  toolPageBytes: 8 * MIB,
  unfinishedCallsPerTenant: 200_000,
  openWaitsPerTenant: 10_000,
  callsPerBatch: 128,
  waitSeconds: 60,
  timeoutSeconds: 900,
  pauses: 100,
  agentNesting: 5,
  callsPerRoot: 1000,
  /** These three bound the look-ups for one call's facts, together. */
  lookUps: 50,
  lookUpSeconds: 10,
  factCharacters: MIB,
  factsFreshSeconds: 60,
  /** How long a call waits for facts that cannot be looked up again. */
  factsWaitSeconds: 3600,
  /** What one mark of one session holds. */
  markIds: 100,
  markValues: 10_000,
  markBytes: MIB,
} as const;
