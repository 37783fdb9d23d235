interface Bucket {
  limit: number;
  windowSeconds: number;
  /** Refuse the request when Redis cannot count it. Other buckets let it through. */
  strict?: true;
}

const TYPICAL = { limit: 60, windowSeconds: 60 };

/** Each is counted per user, or per address on a public route. */
export const BUCKETS = {
  pentests: TYPICAL,
  account: TYPICAL,
  billing: TYPICAL,
  tiers: { limit: 600, windowSeconds: 60 },
  teams: TYPICAL,
  admin: TYPICAL,
  evidence: TYPICAL,
  reports: TYPICAL,
  ledger: { limit: 600, windowSeconds: 60 },
  streams: { limit: 600, windowSeconds: 60 },
  launch: { ...TYPICAL, strict: true },
} satisfies Record<string, Bucket>;

export type BucketName = keyof typeof BUCKETS;
