import type { Log } from "../../core/log.ts";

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

/** Makes each piece when the client is ready for it. A failure breaks the connection, so no part passes for the whole. */
export function streamOf(pieces: AsyncGenerator<string>, log: Log): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      try {
        const next = await pieces.next();
        if (next.done) controller.close();
        else controller.enqueue(encoder.encode(next.value));
      } catch (error) {
        log.error("An export broke off", { error });
        // The runtime prints this one, and a database error holds its statement's parameters.
        controller.error(new Error("The export broke off"));
      }
    },
    async cancel() {
      await pieces.return(undefined);
    },
  });
}
