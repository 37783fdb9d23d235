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
  schedules: TYPICAL,
  account: TYPICAL,
  /** Generous, because a whole office shares one address. */
  sign_in: { limit: 120, windowSeconds: 60, strict: true },
  refresh: { limit: 600, windowSeconds: 60 },
  /** Per account, whatever the address. */
  guesses: { limit: 10, windowSeconds: 60, strict: true },
  /** Per recipient, and per user who names recipients. */
  mail: { limit: 5, windowSeconds: 3600, strict: true },
  catalogs: { limit: 120, windowSeconds: 60 },
  billing: TYPICAL,
  tiers: { limit: 600, windowSeconds: 60 },
  agents: TYPICAL,
  tickets: TYPICAL,
  chats: TYPICAL,
  usage: TYPICAL,
  teams: TYPICAL,
  invitations: { limit: 50, windowSeconds: 86_400, strict: true },
  invitations_to_address: { limit: 5, windowSeconds: 86_400, strict: true },
  admin: TYPICAL,
  evidence: TYPICAL,
  summaries: { limit: 30, windowSeconds: 60 },
  reports: TYPICAL,
  webhooks: TYPICAL,
  integrations: TYPICAL,
  /** A tracker calls for all of its customers from a few addresses. */
  integration_calls: { limit: 3000, windowSeconds: 60 },
  /** Pings, redeliveries and recoveries, for each subscription and for each user. */
  webhook_sends: { limit: 20, windowSeconds: 3600 },
  report_mail: { limit: 30, windowSeconds: 3600, strict: true },
  ledger: { limit: 600, windowSeconds: 60 },
  streams: { limit: 600, windowSeconds: 60 },
  launch: { ...TYPICAL, strict: true },
} satisfies Record<string, Bucket>;

export type BucketName = keyof typeof BUCKETS;
