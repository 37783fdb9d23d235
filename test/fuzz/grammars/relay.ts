import { brotliCompressSync, deflateRawSync, gzipSync } from "node:zlib";
import type { Grammar } from "../mutations.ts";

const destination = {
  url: "http://shop.invalid/find?q=1",
  policy: { privateCidrs: ["127.0.0.0/8"], allowedCidrs: ["127.0.0.0/24"], deniedCidrs: ["127.0.0.9/32"] },
  ownEndpoints: ["api.invalid:8787"],
};

export const SEND_CALL = {
  op: "send",
  ...destination,
  method: "POST",
  headers: [["Accept", "text/html"]],
  body: "name=value",
  timeoutMs: 10_000,
  maxBytes: 4096,
  dispatchBy: 1e14,
};
export const PLAIN_ANSWER = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\nSet-Cookie: a=b\r\n\r\nHello";

export const relayCalls: Grammar = {
  samples: [SEND_CALL, SEND_CALL, { op: "inspect", ...destination }, { op: "txt", name: "_proof.shop.invalid" }].map(
    (call) => JSON.stringify(call),
  ),
  words: ["\\r\\n", "CONNECT", "https://", "@", ":0", "::", "/33", '"a",', "1,", '["Host","b"],', "Content-Length"],
};

const packed = (coding: string, body: Buffer) =>
  `HTTP/1.1 200 OK\r\nContent-Encoding: ${coding}\r\n\r\n${body.toString("latin1")}`;

export function relayAnswers(): Grammar {
  const zeros = Buffer.alloc(2 ** 20);
  return {
    samples: [
      PLAIN_ANSWER,
      "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5;a=b\r\nHello\r\n0\r\nEnd: 1\r\n\r\n",
      "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\nHello",
      packed("gzip, gzip", gzipSync(gzipSync(zeros))),
      packed("deflate", deflateRawSync("Hello")),
      packed("br", brotliCompressSync(zeros)),
    ],
    words: [
      "A§: b\r\n",
      "Content-Length: 9\r\n",
      "gzip,",
      "HTTP/1.1 103 Hints\r\n\r\n",
      "1\r\na\r\n",
      "ffffffffffffffff",
    ],
  };
}
