import { getDocumentProxy } from "unpdf";

/** A run of text, with its box in points from the page's top left. */
export interface PdfRun {
  text: string;
  left: number;
  right: number;
  top: number;
  bottom: number;
  rotated: boolean;
}

export interface PdfText {
  pages: { text: string; runs: PdfRun[] }[];
  /** In the order drawn, with each stretch of white space as one space. */
  text: string;
}

export async function readPdf(bytes: Uint8Array): Promise<PdfText> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes));
  const pages = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const runs = items.flatMap((item): PdfRun[] => {
      if (!("str" in item) || !item.str.trim()) return [];
      const [, skew, , , left, baseline] = item.transform;
      const bottom = page.view[3]! - baseline;
      return [
        { text: item.str, left, right: left + item.width, top: bottom - item.height, bottom, rotated: skew !== 0 },
      ];
    });
    const text = runs.map((run) => run.text).join(" ");
    pages.push({ runs, text: text.replace(/\s+/g, " ") });
  }
  return { pages, text: pages.map((page) => page.text).join(" ") };
}
