import type { ReactNode } from "react";

/** A line of a card: what it is, how it stands, and as children the button that changes it. */
export function Setting({ name, value, children }: { name: string; value: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="page-head setting">
      <div>
        <h3>{name}</h3>
        <div className="muted">{value}</div>
      </div>
      {children}
    </div>
  );
}
