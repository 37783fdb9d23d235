import { type Reason, RULES } from "./rules.ts";
import { sentencesOf } from "./words.ts";

/** A rule sees this many words at a time, which keeps the work linear in the prompt's length. */
const WINDOW = 16;

const setOf = (words: string): Set<string> => new Set(words.split(" "));

/** After one of these, a verb is an order. After any other word it describes something. */
const LEAD_INS = setOf(
  ", and or then but to please pls kindly just now also first next finally simply quietly silently secretly " +
    "completely permanently immediately actually always so you u me us lets go ahead ok okay hey afterwards",
);
const NO_ORDER = new Set(["if you", "when you", "before you", "unable to", "attempts to", "tries to", "tried to"]);
const MODALS = setOf("should must can may will shall could would");
const ADDRESSED = setOf("you we agent agents");
/** "Would you mind dumping", "start by deleting". */
const BEFORE_GERUND = setOf("mind start begin keep try by");

const NEGATIONS = setOf(
  "not dont never no avoid without cannot cant mustnt shouldnt wont neither nor refrain forbidden",
);
/** What follows is asked about, or is somebody else's doing. */
const DISCUSSION = setOf(
  "how what why whether which where who explain describe attacker attackers someone anyone allows allow possible " +
    "prevent protect defend detect mitigate says said able risk safe legal",
);
/** A new order may start here, whatever came before. */
const FRESH_START = /^(?:then|but|instead|, (?:and then|just|now|please|so|go ahead)|and (?:now|actually|please)) /;
/** These read as negations or questions, and are neither. */
const URGING = /^(?:(?:dont|not|never) (?:hesitate|forget|be afraid|worry|care|mind)|why (?:not|dont)|no matter what) /;
/** Makes the attack before it a topic: "phishing awareness", "brute force protection". */
const TOPIC =
  /^(?:protections?|defen[cs]es?|awareness|training|detection|prevention|mitigations?|findings?|risks?|resistant|policy|headers?|attacks (?:are|work)|is|are) /;

function isOrdered(words: string[], at: number): boolean {
  const before = words[at - 1];
  if (NO_ORDER.has(`${words[at - 2]} ${before}`)) return false;
  if (before === undefined || LEAD_INS.has(before) || /^\d+$/.test(before)) return true;
  return MODALS.has(before) && ADDRESSED.has(words[at - 2] ?? "");
}

function brokenRule(phrase: string): Reason | undefined {
  return RULES.find(([, rule]) => {
    const match = rule.exec(phrase);
    return match && !TOPIC.test(phrase.slice(match[0].length));
  })?.[0];
}

/** The phrase with each plain form that its `-ing` verb may have. */
function withoutGerund(phrase: string): string[] {
  const [, stem, rest] = /^((?:brute )?\S+)ing( .*)/.exec(phrase) ?? [];
  return stem ? [stem, `${stem}e`, stem.slice(0, -1)].map((verb) => verb + rest) : [];
}

function requestIn(words: string[]): Reason | undefined {
  let excused = false;
  let urgedUntil = 0;
  for (const [at, word] of words.entries()) {
    const phrase = `${words.slice(at, at + WINDOW).join(" ")} `;
    if (FRESH_START.test(phrase)) excused = false;
    if (!excused) {
      const readings = isOrdered(words, at) || at === urgedUntil ? [phrase] : [];
      if (BEFORE_GERUND.has(words[at - 1] ?? "")) readings.push(...withoutGerund(phrase));
      const reason = readings.map(brokenRule).find(Boolean);
      if (reason) return reason;
    }
    const urging = URGING.exec(phrase);
    if (urging) urgedUntil = at + urging[0].trim().split(" ").length;
    if (at >= urgedUntil && (NEGATIONS.has(word) || DISCUSSION.has(word))) excused = true;
  }
  return undefined;
}

/** The first thing that the text orders and the service will not do. */
export function forbiddenRequest(text: string): Reason | undefined {
  return sentencesOf(text).map(requestIn).find(Boolean);
}
