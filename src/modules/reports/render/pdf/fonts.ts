import { create } from "fontkit";

export type FontName = "regular" | "bold" | "mono";
export type FontFiles = Record<FontName, ArrayBuffer | Uint8Array>;

/** Scripts that read left to right and need no shaping. Others would come out wrong even where the font has them. */
const SIMPLE_SCRIPT = /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Common}\p{sc=Inherited}]/u;
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;

interface Glyph {
  id: number;
  advanceWidth: number;
}

export interface Face {
  /** The font as pdfkit takes it. */
  program: object;
  /** Writes each character that cannot be shown as an escape, such as `\u{202E}`. */
  printable(text: string): string;
  /** Of printable text, at a size of one point. */
  width(text: string): number;
}

export type Faces = Record<FontName, Face>;

function openFace(file: ArrayBuffer | Uint8Array): Face {
  const font = create(new Uint8Array(file));
  if (!("layout" in font)) throw new Error("A report font must be a single font, not a collection");
  const { unitsPerEm } = font;
  const glyphs = new Map<string, Glyph>();
  const glyphOf = (character: string): Glyph => {
    let glyph = glyphs.get(character);
    if (!glyph) {
      const { id, advanceWidth } = font.glyphForCodePoint(character.codePointAt(0) ?? 0);
      glyph = { id, advanceWidth };
      glyphs.set(character, glyph);
    }
    return glyph;
  };

  const asciiWidths = Array.from({ length: 128 }, (_, code) => glyphOf(String.fromCharCode(code)).advanceWidth);

  return {
    program: font,
    printable: (text) =>
      text.replace(/[^ -~]/gu, (character) => {
        if (SIMPLE_SCRIPT.test(character) && !INVISIBLE.test(character) && glyphOf(character).id !== 0)
          return character;
        return `\\u{${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}}`;
      }),
    width(text) {
      let units = 0;
      for (const character of text) units += asciiWidths[character.charCodeAt(0)] ?? glyphOf(character).advanceWidth;
      return units / unitsPerEm;
    },
  };
}

export function openFaces(files: FontFiles): Faces {
  return { regular: openFace(files.regular), bold: openFace(files.bold), mono: openFace(files.mono) };
}
