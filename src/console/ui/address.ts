import { useParams, useSearchParams } from "wouter";

/** A number in the page's path. */
export function usePathId(name: string): number {
  return Number(useParams<Record<string, string>>()[name]);
}

/** The page's query, and a way to change some of it without adding to the history. An empty value is removed. */
export function useAddress(): [
  Record<string, string | undefined>,
  (changes: Record<string, string | undefined>) => void,
] {
  const [search, setSearch] = useSearchParams();
  const change = (changes: Record<string, string | undefined>): void => {
    const next = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    setSearch(
      next.filter((entry): entry is [string, string] => Boolean(entry[1])),
      { replace: true },
    );
  };
  return [Object.fromEntries(search), change];
}
