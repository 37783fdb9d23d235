import { Menu, X } from "lucide-react";
import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import logo from "../logo.svg";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Failure, Loading } from "../ui/states.tsx";
import { ThemeButton } from "../ui/theme.tsx";
import { Contents } from "./contents.tsx";
import { loadReference, type Reference } from "./document.ts";
import { Introduction } from "./introduction.tsx";
import { OperationPage } from "./operation.tsx";

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function App(): ReactNode {
  const [reference, setReference] = useState<Reference>();
  const [error, setError] = useState<Error>();
  const [apiKey, setApiKey] = useState("");
  const [open, setOpen] = useState(false);
  const id = useSyncExternalStore(onHashChange, () => location.hash.slice(1)) || "introduction";
  useEffect(() => void loadReference().then(setReference, setError), []);
  useEffect(() => void scrollTo(0, 0), [id]);
  const operation = reference?.operations.find(({ operationId }) => operationId === id);
  return (
    <div className="reference">
      <header className="reference-side" data-open={open}>
        <div className="reference-top">
          <a className="brand" href="/console">
            <img src={logo} alt="" width={26} height={26} />
            Sallyport
          </a>
          <ThemeButton />
          <Button
            variant="quiet"
            icon={open ? X : Menu}
            label="Operations"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
        </div>
        {reference && <Contents operations={reference.operations} current={operation} onPick={() => setOpen(false)} />}
      </header>
      <main className="stack">
        {error && <Failure error={error} retry={() => location.reload()} />}
        {!reference && !error && <Loading />}
        {operation && <OperationPage key={id} operation={operation} apiKey={apiKey} onApiKey={setApiKey} />}
        {reference && !operation && (
          <>
            {id !== "introduction" && (
              <Notice tone="warn">No operation is at this address. Search for it in the list.</Notice>
            )}
            <Introduction reference={reference} />
          </>
        )}
      </main>
    </div>
  );
}
