import { useCallback, useLayoutEffect, useRef, useState } from "react";
import type { Row } from "../finding.tsx";

export interface Selection {
  /** By id. A row stays selected after its page has left the view. */
  chosen: Map<number, Row>;
  /** With `range`, also every row since the last one that was toggled. */
  toggle(index: number, row: Row, range: boolean): void;
  set(rows: Row[]): void;
}

export function useSelection(rows: Map<number, Row>): Selection {
  const [chosen, setChosen] = useState(new Map<number, Row>());
  const anchor = useRef(0);
  const latest = useRef(rows);
  useLayoutEffect(() => {
    latest.current = rows;
  });
  const toggle = useCallback((index: number, row: Row, range: boolean) => {
    const [from, to] = [Math.min(anchor.current, index), Math.max(anchor.current, index)];
    const touched = range ? [...latest.current].filter(([at]) => at >= from && at <= to).map(([, one]) => one) : [row];
    anchor.current = index;
    setChosen((before) => {
      const next = new Map(before);
      for (const one of touched) {
        if (before.has(row.id)) next.delete(one.id);
        else next.set(one.id, one);
      }
      return next;
    });
  }, []);
  return { chosen, toggle, set: (next) => setChosen(new Map(next.map((row) => [row.id, row]))) };
}
