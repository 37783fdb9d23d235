function follow(href: string, download?: string): void {
  const link = Object.assign(document.createElement("a"), { href, rel: "noreferrer" }, download && { download });
  link.click();
}

/** Follows a presigned link, which names its file and is served as an attachment. */
export function downloadLink(url: string): void {
  follow(url);
}

export function downloadBlob(blob: Blob, name: string): void {
  const url = URL.createObjectURL(blob);
  follow(url, name);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Saves a raw answer of the API, under the name that the service gave it if it gave one. */
export async function downloadAnswer(response: Response, fallbackName: string): Promise<void> {
  const name = /filename="([^"]+)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  downloadBlob(await response.blob(), name ?? fallbackName);
}
