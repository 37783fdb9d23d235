import { createHash, createHmac } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { sameSecret } from "../http.ts";

export class S3Error extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
}

interface Claim {
  credential: string;
  signedHeaders: string;
  signature: string;
  date: string;
  payloadHash: string;
}

const ALGORITHM = "AWS4-HMAC-SHA256";
const UNSIGNED = "UNSIGNED-PAYLOAD";
const MAX_SKEW_MS = 15 * 60_000;
const MAX_LIFETIME_SECONDS = 7 * 86_400;

const hmac = (key: Buffer, text: string) => createHmac("sha256", key).update(text).digest();
const uriEncode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

function ageMs(date: string): number {
  const signedAt = Date.parse(date.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/, "$1-$2-$3T$4:$5:$6Z"));
  if (Number.isNaN(signedAt)) throw new S3Error(403, "AccessDenied", "A valid X-Amz-Date is required.");
  return Date.now() - signedAt;
}

function presignedClaim(query: URLSearchParams): Claim {
  const field = (name: string) => query.get(`X-Amz-${name}`) ?? "";
  const lifetime = Number(field("Expires"));
  if (field("Algorithm") !== ALGORITHM || !(lifetime >= 1 && lifetime <= MAX_LIFETIME_SECONDS)) {
    const message = `X-Amz-Algorithm must be ${ALGORITHM}, and X-Amz-Expires between 1 and ${MAX_LIFETIME_SECONDS}.`;
    throw new S3Error(400, "AuthorizationQueryParametersError", message);
  }
  const age = ageMs(field("Date"));
  if (age > lifetime * 1000) throw new S3Error(403, "AccessDenied", "Request has expired");
  if (age < -MAX_SKEW_MS) throw new S3Error(403, "AccessDenied", "Request is not yet valid");
  return {
    credential: field("Credential"),
    signedHeaders: field("SignedHeaders"),
    signature: field("Signature"),
    date: field("Date"),
    payloadHash: UNSIGNED,
  };
}

function headerClaim({ headers }: IncomingMessage): Claim {
  if (!headers.authorization) throw new S3Error(403, "AccessDenied", "Access Denied");
  const pattern = /^AWS4-HMAC-SHA256 Credential=([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)$/;
  const [, credential, signedHeaders, signature] = pattern.exec(headers.authorization) ?? [];
  if (!credential || !signedHeaders || !signature) {
    throw new S3Error(400, "AuthorizationHeaderMalformed", "The authorization header is malformed.");
  }
  const date = String(headers["x-amz-date"]);
  if (Math.abs(ageMs(date)) > MAX_SKEW_MS) {
    throw new S3Error(403, "RequestTimeTooSkewed", "The request time is too far from the current time.");
  }
  const payloadHash = String(headers["x-amz-content-sha256"]);
  if (payloadHash.startsWith("STREAMING-"))
    throw new S3Error(501, "NotImplemented", `${payloadHash} is not implemented.`);
  if (payloadHash !== UNSIGNED && !/^[0-9a-f]{64}$/.test(payloadHash)) {
    throw new S3Error(400, "InvalidArgument", `x-amz-content-sha256 must be ${UNSIGNED} or a SHA-256 value.`);
  }
  return { credential, signedHeaders, signature, date, payloadHash };
}

/** Verifies Signature Version 4. Returns the SHA-256 that the body must have, if the request signed one. */
export function verifySignature(
  request: IncomingMessage,
  target: { path: string; query: URLSearchParams },
  credentials: Credentials,
): string | undefined {
  const claim = target.query.has("X-Amz-Signature") ? presignedClaim(target.query) : headerClaim(request);
  const [accessKeyId, ...scope] = claim.credential.split("/");
  if (accessKeyId !== credentials.accessKeyId) {
    throw new S3Error(403, "InvalidAccessKeyId", "The access key id that you provided does not exist.");
  }
  const canonical = [
    request.method,
    target.path.split("/").map(uriEncode).join("/"),
    [...target.query]
      .filter(([name]) => name !== "X-Amz-Signature")
      .map(([name, value]) => [uriEncode(name), uriEncode(value)] as const)
      .sort(([a], [b]) => Number(a > b) - Number(a < b))
      .map((pair) => pair.join("="))
      .join("&"),
    ...claim.signedHeaders
      .split(";")
      .map((name) => `${name}:${String(request.headers[name] ?? "").replace(/\s+/g, " ")}`),
    "",
    claim.signedHeaders,
    claim.payloadHash,
  ].join("\n");
  const text = [ALGORITHM, claim.date, scope.join("/"), createHash("sha256").update(canonical).digest("hex")].join(
    "\n",
  );
  const key = scope.reduce<Buffer>(hmac, Buffer.from(`AWS4${credentials.secretAccessKey}`));
  if (!sameSecret(claim.signature, hmac(key, text).toString("hex"))) {
    throw new S3Error(403, "SignatureDoesNotMatch", "The signature that we calculated does not match yours.");
  }
  return claim.payloadHash === UNSIGNED ? undefined : claim.payloadHash;
}
