// It imports TypeScript, so client.mjs bundles it before running it.
import { openApiDocument } from "../../src/http/openapi.ts";
import { describeHosts } from "../../src/http/reference.ts";
import { apiGroups } from "../../src/modules/api-routes.ts";
import { STREAM_GROUPS } from "../../src/modules/stream-routes.ts";

const hosts = describeHosts({ api: await apiGroups(), stream: STREAM_GROUPS }, { API_URL: "", STREAM_URL: "stream" });

export default openApiDocument(hosts);
