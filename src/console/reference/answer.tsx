import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Badge, Code } from "../ui/display.tsx";
import { downloadAnswer } from "../ui/download.ts";
import { fileSize } from "../ui/format.ts";

const MOST_SHOWN = 200_000;

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  /** The whole body, once it has come. */
  blob?: Blob;
}

function indented(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}

/** Reports the answer at once, and again as each piece of its body comes. */
export async function readAnswer(response: Response, report: (answer: Answer) => void): Promise<void> {
  const { status, headers } = response;
  const type = headers.get("Content-Type") ?? "";
  const readable = /^text\/|json|yaml/.test(type);
  const decoder = new TextDecoder();
  const pieces: BlobPart[] = [];
  let text = "";
  report({ status, headers, text });
  const reader = response.body?.getReader();
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    pieces.push(read.value);
    if (readable) text += decoder.decode(read.value, { stream: true });
    report({ status, headers, text });
  }
  report({ status, headers, text: type.includes("json") ? indented(text) : text, blob: new Blob(pieces, { type }) });
}

export function AnswerView({ answer: { status, headers, text, blob } }: { answer: Answer }): ReactNode {
  const stream = headers.get("Content-Type")?.startsWith("text/event-stream");
  return (
    <section className="stack tight" aria-label="Answer">
      <div className="row spread">
        <span role="status">
          <Badge tone={status < 400 ? "good" : "bad"}>HTTP {status}</Badge>
        </span>
        {blob && blob.size > 0 && (
          <Button
            compact
            variant="quiet"
            icon={Download}
            onClick={() => downloadAnswer(new Response(blob, { headers }), "answer")}
          >
            Save {fileSize(blob.size)}
          </Button>
        )}
      </div>
      <details>
        <summary className="muted small">Headers</summary>
        <Code label="Headers">{[...headers].map((header) => header.join(": ")).join("\n")}</Code>
      </details>
      {text && (
        <div className={stream ? "reference-stream" : undefined}>
          <Code label="Answer's body">{stream ? text.slice(-MOST_SHOWN) : text.slice(0, MOST_SHOWN)}</Code>
        </div>
      )}
      {text.length > MOST_SHOWN && <p className="muted small">Only part of it is shown. Save it to read it all.</p>}
    </section>
  );
}
