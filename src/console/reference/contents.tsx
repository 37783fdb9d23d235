import { type ReactNode, useState } from "react";
import type { Operation } from "./document.ts";
import { Method } from "./operation.tsx";

function matches({ method, path, summary, operationId, tags }: Operation, terms: string[]): boolean {
  const text = [method, path, summary, operationId, ...tags].join(" ").toLowerCase();
  return terms.every((term) => text.includes(term));
}

function reveal(link: HTMLElement | null): void {
  link?.scrollIntoView({ block: "nearest" });
}

interface GroupProps {
  tag: string;
  operations: Operation[];
  current?: Operation;
  searching: boolean;
  onPick: () => void;
}

/** A closed group draws none of its links. */
function Group({ tag, operations, current, searching, onPick }: GroupProps): ReactNode {
  const [toggled, setToggled] = useState(false);
  const open = toggled || searching || current?.tags[0] === tag;
  return (
    <details open={open} onToggle={(event) => !searching && setToggled(event.currentTarget.open)}>
      <summary>{tag}</summary>
      {open &&
        operations.map((operation) => (
          <a
            key={operation.operationId}
            href={`#${operation.operationId}`}
            aria-current={operation === current ? "page" : undefined}
            ref={operation === current ? reveal : undefined}
            onClick={onPick}
          >
            <Method name={operation.method} />
            <span>
              {operation.summary}
              <code className="muted">{operation.path}</code>
            </span>
          </a>
        ))}
    </details>
  );
}

export function Contents({ operations, current, onPick }: Omit<GroupProps, "tag" | "searching">): ReactNode {
  const [search, setSearch] = useState("");
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = operations.filter((operation) => matches(operation, terms));
  const tags = [...new Set(found.flatMap((operation) => operation.tags))].sort((a, b) => a.localeCompare(b));
  return (
    <div className="reference-contents">
      <input
        className="input"
        type="search"
        aria-label="Search the operations"
        placeholder="Search by path or words"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <nav aria-label="Operations">
        {terms.length === 0 && (
          // biome-ignore lint/a11y/useValidAnchor: it is a link, and following it also closes the menu.
          <a href="#introduction" aria-current={current ? undefined : "page"} onClick={onPick}>
            Introduction
          </a>
        )}
        {found.length === 0 && <p className="muted">No operation matches. Try fewer words.</p>}
        {tags.map((tag) => (
          <Group
            key={`${tag} ${terms.length > 0}`}
            {...{ tag, current, onPick }}
            operations={found.filter((operation) => operation.tags.includes(tag))}
            searching={terms.length > 0}
          />
        ))}
      </nav>
    </div>
  );
}
