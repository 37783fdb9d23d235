import { chunksOf } from "../../core/body.ts";
import { ApiError, invalid } from "../../core/errors.ts";
import { defineRoute, type RouteGroup } from "../../core/route.ts";
import { isMultipart, partsOf } from "../../core/uploads/multipart.ts";
import { PentestPath, pentestInPath } from "../pentests/index.ts";
import { ImportQuery, ImportResult } from "./schemas.ts";

const MAX_FILE_BYTES = 20 * 2 ** 20;
/** Leaves room for a form's boundaries around a file of the largest size. */
const MAX_FORM_BYTES = MAX_FILE_BYTES + 64 * 1024;

async function gather(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks);
}

async function fileIn(request: Request): Promise<Buffer> {
  if (!isMultipart(request)) return gather(chunksOf(request, MAX_FILE_BYTES));
  let file: Buffer | undefined;
  for await (const part of partsOf(request, MAX_FORM_BYTES)) {
    if (part.name !== "file") continue;
    if (file) throw invalid({ file: "must be given once; import one report at a time" });
    file = await gather(part.body);
  }
  if (!file) throw invalid({ file: "is required" });
  if (file.length <= MAX_FILE_BYTES) return file;
  throw new ApiError("body_too_large", "The file is larger than 20 MB.", { max_bytes: MAX_FILE_BYTES });
}

export const importRoutes: RouteGroup = {
  name: "Imports",
  routes: [
    defineRoute({
      id: "imports.create",
      method: "post",
      path: "/pentests/:pentestId/vulnerabilities/import",
      summary: "Import findings from a scanner's report or an export",
      access: "vulnerabilities:write",
      rateLimit: "pentests",
      params: PentestPath,
      target: pentestInPath,
      query: ImportQuery,
      upload: {
        mediaTypes: ["application/octet-stream", "multipart/form-data"],
        maxBytes: MAX_FORM_BYTES,
        description: "SARIF, ZAP, Nuclei, Burp, DefectDojo or our own export, as the body or the form field `file`.",
      },
      response: ImportResult,
      handle: async (ctx, { target, query }) => {
        const { importFile } = await import("./import-file.ts");
        return importFile(ctx, target, await fileIn(ctx.request), query.notify);
      },
    }),
  ],
};
