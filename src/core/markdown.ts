const entity = (mark: string): string => `&#${mark.charCodeAt(0)};`;

/** Shows as the text itself in CommonMark and in Python-Markdown, which knows fewer backslash escapes. */
export function markdownText(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/&(?=#?\w+;)|[<>|~]/g, entity)
    .replace(/[\\`*[\]]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/^[ \t#+=-]/gm, entity)
    .replace(/^(\d+)([.)])(?=\s|$)/gm, "$1\\$2");
}

/** An indented block, which unlike a fenced one cannot be closed from inside. */
export function markdownCode(text: string): string {
  return `    ${text.replace(/\r\n?|\n/g, "\n    ")}`;
}
