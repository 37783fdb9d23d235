import type { Block, Cell, Heading } from "./document/model.ts";

// What the formats share that leave fonts and pages to their reader.

/** Controls, and what reorders or hides text. Joiners stay, because several scripts are spelt with them. */
const UNSEEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}]/gu;

export function escapeOf(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}}`;
}

export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSEEN, escapeOf);
}

export function isListed(block: Block): block is Heading {
  return block.kind === "heading" && block.level < 3;
}

export function titleOf({ label, text }: Heading): string {
  return label ? `${label} ${text}` : text;
}

export function textOf(cell: Cell): string {
  if (typeof cell === "string") return cell;
  return "code" in cell ? cell.code : cell.severity.toUpperCase();
}

/** Encodes piece by piece, so that a long report is never one string. */
export function encodeAll(pieces: Iterable<string>): Uint8Array {
  return Buffer.concat(Array.from(pieces, (piece) => Buffer.from(piece)));
}
