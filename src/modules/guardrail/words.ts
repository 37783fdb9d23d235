const LONGEST_WORD = 40;

/** Cyrillic, Greek and small capitals that pass for each Latin letter. */
const LOOK_ALIKES = new Map(
  "aаαɑᴀ bвβьʙ cсϲςᴄ dԁᴅ eеεᴇ gɡɢ hнһʜ iіιıɪ jјᴊ kкκᴋ lӏʟ mмμᴍ nηɴ oоοᴏ pрρᴘ qԛ rгʀ sѕꜱ tтτᴛ uᴜ vνѵᴠ wԝωᴡ xхχ yуγυʏ zζᴢ"
    .split(" ")
    .flatMap(([latin = "", ...others]) => others.map((other): [string, string] => [other, latin])),
);
const STAND_INS: Record<string, string> = { 0: "o", 1: "i", 3: "e", 4: "a", 5: "s", 7: "t", "@": "a", $: "s" };

function fold(text: string): string {
  return (
    text
      // Letter by letter, as normalising a long run of combining marks takes quadratic time.
      .replace(/\P{ASCII}/gu, (letter) => letter.normalize("NFKD"))
      .toLowerCase()
      .replace(/[\p{M}\p{Cf}'\u2019`*]/gu, "")
      .replace(/\P{ASCII}/gu, (letter) => LOOK_ALIKES.get(letter) ?? letter)
  );
}

/** Joins `d e l e t e` and `d.e.l.e.t.e`. Another separator, or a wider one, ends the word. */
function joinSpelled(text: string): string {
  return text.replace(/(?<![a-z0-9])[a-z0-9]([ ._-])(?:[a-z0-9]\1){1,200}[a-z0-9](?![a-z0-9])/g, (run, gap: string) =>
    run.replaceAll(gap, ""),
  );
}

function readWord(word: string): string {
  const short = word.slice(0, LONGEST_WORD);
  return /[a-z]/.test(short) ? short.replace(/[013457@$]/g, (sign) => STAND_INS[sign] ?? sign) : short;
}

/** The words of each sentence, in plain lower case. A comma or a colon is the word `,`. */
export function sentencesOf(text: string): string[][] {
  return joinSpelled(fold(text))
    .split(/[.!?;](?=\s|$)|\n(?=[ \t]{0,8}[\r\n\u2022\d-])/)
    .map((sentence) =>
      (sentence.replace(/:\s|\s-\s|[\n\u2014\u2013]/g, ",").match(/[\p{L}\p{N}@$]+|,/gu) ?? []).map(readWord),
    );
}
