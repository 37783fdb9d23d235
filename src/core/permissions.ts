const DOMAINS = [
  "account",
  "agents",
  "billing",
  "branding",
  "catalogs",
  "chats",
  "evidence",
  "integrations",
  "pentests",
  "reports",
  "schedules",
  "teams",
  "tickets",
  "tokens",
  "usage",
  "vulnerabilities",
  "webhooks",
] as const;

const POWERS = [
  "pentests:run",
  "pentests:kill",
  "approvals:decide",
  "vulnerabilities:review",
  "vulnerabilities:waive",
] as const;

export type Permission = `${(typeof DOMAINS)[number]}:${"read" | "write"}` | (typeof POWERS)[number];

export const PERMISSIONS: Permission[] = [
  ...DOMAINS.flatMap((domain) => [`${domain}:read`, `${domain}:write`] as const),
  ...POWERS,
];
