import { createHash } from "node:crypto";

/** Numbers from 0 up to 1. Each purpose has a sequence of its own, so that timing in one does not shift another. */
export function chance(seed: string, purpose: string): () => number {
  let drawn = 0;
  return () => createHash("sha256").update(`${seed} ${purpose} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}

export function shuffled<Item>(items: Item[], random: () => number): Item[] {
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
