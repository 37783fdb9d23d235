import { sha256 } from "../../../core/crypto.ts";
import { FILE_TYPES } from "../formats.ts";
import { composeDocument } from "./document/compose.ts";
import type { ReportDocument } from "./document/model.ts";
import type { FontFiles } from "./pdf/fonts.ts";
import { renderPdf } from "./pdf/render.ts";

async function readDocument(request: Request): Promise<ReportDocument> {
  const payload = Buffer.from(await request.arrayBuffer());
  return composeDocument(JSON.parse(payload.toString()), sha256(payload));
}

/** `POST /{format}` with a canonical payload answers with the file. Only a service binding reaches it. */
export function renderHandler(fonts: FontFiles): (request: Request) => Promise<Response> {
  return async (request) => {
    if (request.method !== "POST" || new URL(request.url).pathname !== "/pdf") {
      return new Response("No such format.", { status: 404 });
    }
    const file = renderPdf(await readDocument(request), fonts);
    return new Response(file, { headers: { "Content-Type": FILE_TYPES.pdf.contentType } });
  };
}
