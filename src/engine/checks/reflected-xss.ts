import { z } from "zod";
import { type Answer, isHtml, Landmark, landmarkOf, redirectTarget } from "../probe/answer.ts";
import { Input } from "../probe/endpoint.ts";
import { excerpt } from "../probe/excerpt.ts";
import { callsMarker, findLandings, type Landing, type ScriptPlace, scriptPlaces } from "../probe/landing.ts";
import { freshMarker } from "../probe/marker.ts";
import type { Prober } from "../probe/prober.ts";
import { atInput, type Check, everyInput, notShown } from "./check.ts";

// In a template, MARK stands for a fresh marker. It names no function, so a probe that runs does nothing.
const ELEMENT = "<svg onload=MARK(1)>";
const OTHER_ELEMENT = "<dEtAiLs/oNtOgGlE=MARK(1)>";
const SCRIPT_ELEMENT = "<script>MARK(1)</script>";
const OUT_OF_SCRIPT: Record<ScriptPlace, string[]> = {
  "'": ["'-MARK(1)-'", "\\'-MARK(1)//"],
  '"': ['"-MARK(1)-"', '\\"-MARK(1)//'],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the probe is a placeholder
  "`": ["${MARK(1)}"],
  code: ["MARK(1)"],
  comment: ["\nMARK(1)//", "*/MARK(1)/*"],
};
const NAVIGATES = new Set(["a href", "area href", "iframe src", "frame src", "form action", "button formaction"]);
const MAX_TEMPLATES = 9;

function scriptIn(landing: Landing): string | null {
  if (landing.kind === "script") return landing.runs ? landing.code : null;
  if (landing.kind !== "attribute") return null;
  if (/^on[a-z]{3,}$/.test(landing.name)) return landing.value;
  if (!NAVIGATES.has(`${landing.tag} ${landing.name}`)) return null;
  return /^\s*javascript:(.*)/is.exec(landing.value)?.[1] ?? null;
}

/** The probes that could turn a value in this place into script. */
function templatesFor(landing: Landing, marker: string): string[] {
  const leave = landing.within ? `</${landing.within}>` : "";
  const code = scriptIn(landing);
  const inCode = code === null ? [] : scriptPlaces(code, marker).flatMap((place) => OUT_OF_SCRIPT[place]);
  switch (landing.kind) {
    case "text":
      return [leave + ELEMENT, leave + OTHER_ELEMENT, leave + SCRIPT_ELEMENT];
    case "comment":
      return [`-->${leave}${ELEMENT}`];
    case "name":
      return ["x onfocus=MARK(1) x", `x>${leave}${ELEMENT}`];
    case "script":
      return [...inCode, `</script>${leave}${ELEMENT}`];
    case "attribute": {
      const { tag, name, value, quote } = landing;
      const isUrl = NAVIGATES.has(`${tag} ${name}`) && value.toLowerCase().startsWith(marker);
      return [
        ...inCode,
        ...(isUrl ? ["javascript:MARK(1)//"] : []),
        `x${quote}>${leave}${ELEMENT}`,
        `x${quote} onfocus=MARK(1) x=${quote}x`,
      ];
    }
  }
}

/** Where the marker became code that a browser would run, or null. */
function execution({ response }: Answer, marker: string): string | null {
  if (!isHtml(response)) return null;
  for (const landing of findLandings(response.body, marker)) {
    const code = landing.within ? null : scriptIn(landing);
    if (code === null || !callsMarker(code, marker)) continue;
    return landing.kind === "attribute" ? `the ${landing.name} attribute of <${landing.tag}>` : "a script element";
  }
  return null;
}

/** A form often shows its result after a redirect, and so does a link that passes its value on. */
async function shown(answer: Answer, marker: string, prober: Prober): Promise<Answer> {
  const passedOn = redirectTarget(answer.response)?.search.includes(marker);
  return passedOn || answer.request.method !== "GET" ? prober.follow(answer) : answer;
}

/** Looks where a plain marker lands, and tries the probes that fit those places. */
async function search(input: Input, prober: Prober, strict: boolean) {
  const plain = freshMarker();
  const first = await shown(await prober.inject(input, plain), plain, prober);
  const landings = isHtml(first.response) ? findLandings(first.response.body, plain) : [];
  const templates = [...new Set(landings.flatMap((landing) => templatesFor(landing, plain)))];
  let last = first;
  for (const template of templates.slice(0, MAX_TEMPLATES)) {
    const marker = freshMarker();
    const value = template.replaceAll("MARK", marker);
    const sent = await (strict ? prober.inject(input, value) : prober.attempt(input, value));
    if (!sent) continue;
    last = await shown(sent, marker, prober);
    const place = execution(last, marker);
    if (place) return { last, hit: { template, value, place } };
  }
  return { last, hit: null };
}

const Subject = z.object({ input: Input, template: z.string(), landmark: Landmark });

export const reflectedXss: Check<Input, z.infer<typeof Subject>> = {
  id: "reflected-xss",
  tool: "test_client_side",
  rule: "When the response is parsed as a browser would, a fresh marker sent in the input is a call in code that runs.",
  data: Input,
  subject: Subject,
  leads: everyInput,

  async detect(input, prober) {
    const { hit } = await search(input, prober, false);
    if (!hit) return null;
    const ordinary = await prober.submit(input.endpoint);
    return {
      ...atInput("Reflected cross-site scripting", input, [
        `Send it with "${input.name}" set to: ${hit.value}`,
        `See in the page's source that the value became code in ${hit.place}.`,
      ]),
      description: `The value of "${input.name}" is written into the page without the encoding that its place needs, and becomes code in ${hit.place}. Whoever gets a visitor to send a prepared request can run script as that visitor, unless a Content-Security-Policy stops it.`,
      subject: { input, template: hit.template, landmark: landmarkOf(ordinary.response) },
    };
  },

  async validate({ input, template, landmark }, prober) {
    const control = await prober.submit(input.endpoint);
    const marker = freshMarker();
    const sent = await prober.inject(input, template.replaceAll("MARK", marker));
    let probe = await shown(sent, marker, prober);
    let place = execution(probe, marker);
    if (!place) {
      // A fix that stops only the recorded probe is no fix.
      const { last, hit } = await search(input, prober, true);
      if (!hit) return notShown("The page works, and no probe became code.", probe, control, landmark);
      [probe, place] = [last, hit.place];
    }
    const around = /sp0[0-9a-z]{9}\(1\)/gi;
    return {
      outcome: "present",
      rationale: `A fresh marker became a function call in ${place}. The ordinary value added no such code.`,
      probe: excerpt(probe, { around: probe.response.body.match(around)?.at(-1) ?? marker }),
      control: excerpt(control, { around: input.value }),
    };
  },
};
