import { type ReactNode, useSyncExternalStore } from "react";
import { Notice } from "./notice.tsx";

const MOST_SHOWN = 3;
let shown: { id: number; text: string; tone: "good" | "bad" }[] = [];
let lastId = 0;
const changes = new EventTarget();

function show(next: typeof shown): void {
  shown = next;
  changes.dispatchEvent(new Event("change"));
}

export function toast(text: string, tone: "good" | "bad" = "good"): void {
  const id = ++lastId;
  show([...shown, { id, text, tone }].slice(-MOST_SHOWN));
  setTimeout(() => show(shown.filter((other) => other.id !== id)), tone === "bad" ? 10_000 : 4000);
}

function subscribe(listener: () => void): () => void {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" role="status">
      {useSyncExternalStore(subscribe, () => shown).map(({ id, text, tone }) => (
        <Notice key={id} tone={tone}>
          {text}
        </Notice>
      ))}
    </div>
  );
}
