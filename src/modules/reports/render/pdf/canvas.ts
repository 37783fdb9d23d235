import PDFDocument from "pdfkit";
import type { ReportDocument } from "../document/model.ts";
import type { Faces } from "./fonts.ts";
import { PAGE, type Style } from "./theme.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Marks on a page. It knows nothing of layout. */
export interface Canvas {
  addPage(): void;
  /** One printable line, centred in the height of its leading. */
  text(line: string, x: number, y: number, style: Style): void;
  fill(box: Box, colour: string, radius?: number): void;
  watermark(word: string, style: Style): void;
  bookmark(name: string, title: string, y: number, nested: boolean): void;
  link(box: Box, name: string): void;
}

const ignore = (): void => undefined;

/** For the pass that only learns on which page each heading falls. */
export const BLANK_CANVAS: Canvas = {
  addPage: ignore,
  text: ignore,
  fill: ignore,
  watermark: ignore,
  bookmark: ignore,
  link: ignore,
};

/** How far below a line's middle its baseline lies, in ems. */
const BASELINE = 0.35;

/** Each page is compressed and let go when the next begins. `finish` gives the file. */
export function openPdf(document: ReportDocument, faces: Faces): Canvas & { finish(): Promise<Uint8Array> } {
  const pdf = new PDFDocument({
    size: [PAGE.width, PAGE.height],
    margin: 0,
    autoFirstPage: false,
    // Without it pdfkit reads Helvetica from a disk, which a Worker lacks. Its types do not allow null.
    font: null as unknown as string,
    pdfVersion: "1.7",
    lang: "en-GB",
    displayTitle: true,
    info: {
      Title: `${document.title}: ${document.subject}`,
      Creator: document.generator,
      CreationDate: document.issuedAt,
    },
  });
  for (const [name, face] of Object.entries(faces)) pdf.registerFont(name, face.program as Buffer);
  const chunks: Uint8Array[] = [];
  pdf.on("data", (chunk: Uint8Array) => chunks.push(chunk));
  let section = pdf.outline;

  function text(line: string, x: number, y: number, { font, size, leading, colour }: Style): void {
    if (!line) return;
    pdf.font(font, size).fillColor(colour);
    // Naming features bypasses pdfkit's cache of words, which grows with every distinct URL and hash.
    pdf.text(line, x, y + leading / 2 + size * BASELINE, { lineBreak: false, baseline: "alphabetic", features: [] });
  }

  return {
    text,
    addPage: () => pdf.addPage(),
    fill({ x, y, width, height }, colour, radius) {
      (radius ? pdf.roundedRect(x, y, width, height, radius) : pdf.rect(x, y, width, height)).fill(colour);
    },
    watermark(word, style) {
      const [x, y] = [PAGE.width / 2, PAGE.height / 2];
      pdf.save().fillOpacity(0.08);
      pdf.rotate(-50, { origin: [x, y] });
      text(word, x - (faces[style.font].width(word) * style.size) / 2, y - style.leading / 2, style);
      pdf.restore();
    },
    bookmark(name, title, y, nested) {
      pdf.addNamedDestination(name, "XYZ", 0, y, null as unknown as number);
      if (nested) section.addItem(title);
      else section = pdf.outline.addItem(title);
    },
    link: ({ x, y, width, height }, name) => pdf.goTo(x, y, width, height, name),
    finish: () =>
      new Promise((resolve, reject) => {
        pdf.on("end", () => resolve(Buffer.concat(chunks)));
        pdf.on("error", reject);
        pdf.end();
      }),
  };
}
