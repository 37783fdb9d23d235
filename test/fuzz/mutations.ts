import fc from "fast-check";
import type { Pieces } from "./pieces.ts";

export interface Grammar {
  /** Valid inputs. */
  samples: string[];
  /** Words of the format, to insert and to repeat. */
  words: string[];
  /** What opens and closes one level of nesting. */
  nests?: [open: string, close: string][];
}

/** In characters. Work that grows with the square of this outlasts the time limit. */
const LONG = 300_000;
const AWKWARD = [
  ...["__proto__", "constructor", "toString", "\ud800", "\udfff", "\0", "\ufeff", "\u2028", "\ue000", "İ", "ﷺ", "😀"],
  ...["1e999", "-1", "9".repeat(30), "%", "%00", "%ff", "\\ud800", "\\u0000", "&#0;", "&#xd800;", "\r\n"],
  ..." \t\n\"'\\/.,:;=-*[]{}<>a0",
];
const JSON_VALUES = [
  ...["null", "true", "1e999", "-1e999", "[]", "{}", '""', "[[null]]", '"\\ud800"', '"\\u0000"', '"__proto__"'],
  ...['{"__proto__":{"polluted":1}}', '{"toString":1,"valueOf":1}', '{"$ref":"#/paths"}', '{"length":1e9}'],
];

interface Edit {
  at: number;
  cut: number;
  put: Pieces;
}

function insertions({ words, nests = [["[", "]"]] }: Grammar): fc.Arbitrary<Pieces> {
  const word = fc.oneof(fc.constantFrom(...words), fc.constantFrom(...AWKWARD));
  const unit = fc.array(word, { minLength: 1, maxLength: 2 }).map((parts) => parts.join(""));
  const size = fc.constantFrom(300, 7000, 19_000, LONG);
  const nested = fc.tuple(fc.constantFrom(...nests), size).map(([[open, close], length]): Pieces => {
    const depth = Math.ceil(length / (open + close).length);
    return [
      [open, depth],
      [close, depth],
    ];
  });
  return fc.oneof(
    { weight: 8, arbitrary: fc.array(word, { maxLength: 3 }) },
    { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 4 }).map((text) => [text]) },
    { weight: 3, arbitrary: fc.tuple(unit, size).map(([text, n]): Pieces => [[text, Math.ceil(n / text.length)]]) },
    { weight: 1, arbitrary: nested },
  );
}

function editsOf(sample: string, grammar: Grammar): fc.Arbitrary<Edit> {
  const put = insertions(grammar);
  const placesOf = (pattern: RegExp) => [...sample.matchAll(pattern)].map(({ index, 0: all }) => [index, all.length]);
  const anywhere = fc.record({ at: fc.nat(sample.length), cut: fc.constantFrom(0, 0, 0, 1, 8, sample.length), put });
  // These two mostly leave the syntax whole, and so reach the code behind it.
  const inWord = fc
    .constantFrom([0], ...placesOf(/\b\w/g))
    .chain(([at = 0]) => put.map((put) => ({ at, cut: 0, put })));
  const retyped = fc
    .tuple(
      fc.constantFrom([0], ...placesOf(/(?<=": ?)("[^"\\]*"|\d+|\[[^[\]]*\]|\{[^{}]*\})/g)),
      fc.constantFrom(...JSON_VALUES),
    )
    .map(([[at = 0, cut = 0], value]) => ({ at, cut, put: [value] }));
  return sample.includes('":') ? fc.oneof(anywhere, inWord, retyped) : fc.oneof(anywhere, inWord);
}

function applied(sample: string, edits: Edit[]): Pieces {
  const pieces: Pieces = [];
  let from = 0;
  for (const { at, cut, put } of edits.toSorted((a, b) => a.at - b.at)) {
    pieces.push(sample.slice(from, at), ...put);
    from = Math.max(from, at + cut);
  }
  return [...pieces, sample.slice(from)];
}

/** A valid sample after one to three edits. */
export function mutationsOf(grammar: Grammar): fc.Arbitrary<Pieces> {
  return fc.oneof(
    ...grammar.samples.map((sample) =>
      fc.array(editsOf(sample, grammar), { minLength: 1, maxLength: 3 }).map((edits) => applied(sample, edits)),
    ),
  );
}
