import { zipSync } from "fflate";
import type { Grammar } from "../mutations.ts";

const EMPTY = new Uint8Array();
const DOCX = zipSync({ "[Content_Types].xml": EMPTY, "word/document.xml": EMPTY }, { mtime: "2024-01-15" });
const FILES = Object.entries({
  "notes.txt": "Some notes\r\n--edg",
  "dot.gif": "GIF89a\x01\0\x01\0\0\0\0;",
  "paper.pdf": "%PDF-1.4\n%%EOF",
  "logo.svg": '<?xml version="1.0"?><!-- a --><!DOCTYPE svg [ ]><svg/>',
  "report.docx": Buffer.from(DOCX).toString("latin1"),
});

const part = (parameters: string, body: string) =>
  `--edge\r\nContent-Disposition: form-data; ${parameters}\r\nContent-Type: application/octet-stream\r\n\r\n${body}\r\n`;

export const forms: Grammar = {
  samples: FILES.map(
    ([name, body]) => `${part('name="note"', "Hi")}${part(`name="file"; filename="../${name}"`, body)}--edge--\r\n`,
  ),
  words: [
    ...["--edge", "\r\n--edge\r\n", "\r\n--edge--", "\r\n\r\n", part('name="a§"', ""), "A§: b\r\n", "; a§=b", "%22"],
    ...["; filename*=utf-8''%ff", "; filename*=nope''a", "; charset=utf-16", "<!--", "<?", "] ", "PK\x05\x06", "\xff"],
  ],
};

const inline = FILES.map(([name, body]) => ({ name, data: `data:;base64,${btoa(body)}` }));

export const inlineFiles: Grammar = {
  samples: inline.flatMap((file) => [JSON.stringify(file), JSON.stringify({ files: [file] })]),
  words: ["data:", ";base64", "==", "AAAA", "\\n", "{},", '"k§":1,', "../"],
};
