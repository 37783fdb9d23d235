import type { Log } from "../../core/log.ts";

/** Its open quote makes CSV and JSON alike unreadable. */
const BROKEN_OFF = '"ERROR: this export broke off and is incomplete. Request it again.';

/** The items of a JSON array, without its brackets. */
export async function* jsonItems<Row>(
  pages: AsyncIterable<Row[]>,
  present: (row: Row) => object,
): AsyncGenerator<string> {
  let separator = "";
  for await (const page of pages) {
    yield separator + page.map((row) => JSON.stringify(present(row))).join(",\n");
    separator = ",\n";
  }
}

/** Makes each piece when the client is ready for it. After a failure, the part that was sent cannot pass for the whole. */
export function streamOf(pieces: AsyncGenerator<string>, log: Log): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  let broken = false;
  return new ReadableStream(
    {
      async pull(controller) {
        // Not the cause itself: the runtime prints this, and a database error holds its statement's parameters.
        if (broken) return controller.error(new Error("The export broke off"));
        try {
          const next = await pieces.next();
          if (next.done) controller.close();
          else controller.enqueue(encoder.encode(next.value));
        } catch (error) {
          log.error("An export broke off", { error });
          // The local workerd ends a chunked answer cleanly even when its stream fails, so the body has to say it too.
          controller.enqueue(encoder.encode(BROKEN_OFF));
          broken = true;
        }
      },
      async cancel() {
        await pieces.return(undefined);
      },
    },
    // An error discards what is queued, so nothing is made ahead.
    { highWaterMark: 0 },
  );
}
