import { classifyAddress, ipLiteral, isLoopback, refuseAddress } from "./addresses.ts";
import type { AddressPolicy, AddressRefusal, EgressRefusal, EgressRequest, HeaderList, Inspection } from "./egress.ts";
import { hostOf, parseEndpoint, parseHttpUrl, portOf } from "./urls.ts";

/** Every address of a name; empty when it has none. Throws when DNS could not be asked. */
export type Resolve = (host: string) => Promise<string[]>;

export interface Surroundings {
  /** The service's own endpoints, each `host` or `host:port`. */
  ownEndpoints: string[];
  resolve: Resolve;
}

const DEFAULT_DISPATCH_MS = 5000;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** The adapter frames the message, so that one call can never become two requests. */
const FRAMING_HEADER = /^(connection|content-length|expect|keep-alive|te|trailer|transfer-encoding|upgrade)$/i;

const EXPLANATIONS: Record<AddressRefusal, string> = {
  reserved_address: "is a loopback, private or otherwise reserved address",
  own_service: "belongs to this service itself",
  address_denied: "lies in a denied range",
  address_not_allowed: "lies outside the allowed ranges",
};

export const DEADLINE_PASSED: EgressRefusal = {
  kind: "refused",
  reason: "deadline_passed",
  message: "The dispatch deadline passed before the request could leave.",
};

export function dispatchDeadline(request: EgressRequest): number {
  return request.dispatchBy ?? Date.now() + DEFAULT_DISPATCH_MS;
}

export function withoutFraming(headers: HeaderList): HeaderList {
  return headers.filter(([name]) => !FRAMING_HEADER.test(name));
}

/** Refuses a method or header that HTTP cannot carry. */
export function refuseMalformed({
  method,
  headers,
}: Pick<EgressRequest, "method" | "headers">): EgressRefusal | undefined {
  if (!TOKEN.test(method) || method.toUpperCase() === "CONNECT") {
    return invalid(`${JSON.stringify(method)} is not a method that can be sent.`);
  }
  const faulty = headers.find(([name, value]) => !TOKEN.test(name) || !HEADER_VALUE.test(value));
  return faulty && invalid(`The header ${JSON.stringify(faulty[0])} holds a character that HTTP does not allow.`);
}

/** Resolves a URL's host once and judges every address. One refused address refuses the host. */
export async function inspectDestination(
  text: string,
  policy: AddressPolicy,
  around: Surroundings,
): Promise<Inspection> {
  const url = parseHttpUrl(text);
  if (!url) return invalid("The URL must be http or https, with no user name or password.");
  const host = hostOf(url);
  const ownHosts = around.ownEndpoints
    .flatMap((endpoint) => parseEndpoint(endpoint) ?? [])
    .filter(({ port }) => port === undefined || port === portOf(url))
    .map((endpoint) => endpoint.host);
  if (ownHosts.includes(host)) {
    return { kind: "refused", reason: "own_service", message: `${url.host} ${EXPLANATIONS.own_service}.` };
  }

  const addresses = await addressesOf(host, around.resolve).catch(() => undefined);
  if (!addresses) return { kind: "failed", reason: "dns", message: `DNS gave no answer for ${host}.` };
  if (addresses.length === 0) return { kind: "failed", reason: "dns", message: `${host} has no address in DNS.` };

  // An own name that does not resolve from here, such as a container's, is still matched by name above.
  const own = (await Promise.all(ownHosts.map((name) => addressesOf(name, around.resolve).catch(() => [])))).flat();
  for (const address of addresses) {
    const reason = own.some((other) => sameMachine(other, address)) ? "own_service" : refuseAddress(address, policy);
    if (!reason) continue;
    const subject = ipLiteral(host) ? address : `${host} resolves to ${address}, which`;
    return { kind: "refused", reason, address, message: `${subject} ${EXPLANATIONS[reason]}.` };
  }

  const privateOnes = addresses.filter((address) => classifyAddress(address) === "private");
  if (privateOnes.length > 0 && privateOnes.length < addresses.length) {
    const message = `${host} resolves to both private and public addresses.`;
    return { kind: "refused", reason: "reserved_address", address: privateOnes[0], message };
  }
  return { kind: "allowed", addresses, private: privateOnes.length > 0 };
}

async function addressesOf(host: string, resolve: Resolve): Promise<string[]> {
  const literal = ipLiteral(host);
  if (literal) return [literal];
  return [...new Set((await resolve(host)).map((address) => ipLiteral(address) ?? address))];
}

/** A server on one loopback address, or on every interface, may answer on any loopback address. */
function sameMachine(own: string, address: string): boolean {
  return own === address || (isLoopback(address) && (isLoopback(own) || own === "0.0.0.0" || own === "::"));
}

function invalid(message: string): EgressRefusal {
  return { kind: "refused", reason: "invalid_request", message };
}
