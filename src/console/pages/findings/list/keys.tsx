import { type ReactNode, useEffect, useEffectEvent } from "react";
import { Dialog } from "../../../ui/dialog.tsx";
import type { Move } from "../moves.tsx";

/** Listens for single keys, by `event.key`, except while the user is typing or a dialog is open. */
export function useKeys(handlers: Record<string, (event: KeyboardEvent) => void>): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const handler = handlers[event.key];
    if (!handler || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const busy = `input:not([type=checkbox]), textarea, select${event.key === "Enter" ? ", a, button, summary" : ""}`;
    if ((event.target as Element).closest(busy)) return;
    event.preventDefault();
    handler(event);
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => press(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}

const GETTING_ABOUT = [
  ["j", "Next finding"],
  ["k", "Previous finding"],
  ["Enter", "Open it"],
  ["x", "Select it"],
  ["Esc", "Clear the selection"],
  ["/", "Search"],
];

export function KeyHelp({ moves, onClose }: { moves: Move[]; onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div className="grid narrow">
        {[GETTING_ABOUT, moves.map(({ key, label }) => [key, label])].map((keys) => (
          <dl key={keys.join()} className="facts findings-keys">
            {keys.map(([key, label]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{label}</dd>
              </div>
            ))}
          </dl>
        ))}
      </div>
      <p className="muted">
        A change applies to the selection, or else to the marked finding. Shift-click a box to select a range.
      </p>
    </Dialog>
  );
}
