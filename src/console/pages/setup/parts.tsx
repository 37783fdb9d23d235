import { Plus, Trash2, X } from "lucide-react";
import { type ReactNode, useContext, useEffect, useRef, useState } from "react";
import { Button } from "../../ui/button.tsx";
import { FormButton } from "../../ui/dialog.tsx";
import { Input } from "../../ui/fields.tsx";
import { FaultsContext } from "../../ui/form.tsx";
import "./setup.css";

/** Folded away until it is asked for, or until a field in it is at fault. */
export function Fold({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const element = useRef<HTMLDetailsElement>(null);
  const faults = useContext(FaultsContext);
  useEffect(() => {
    if (Object.keys(faults).length > 0 && element.current?.querySelector(".fault")) element.current.open = true;
  }, [faults]);
  return (
    <details
      ref={element}
      className="setup-fold"
      onInvalidCapture={({ currentTarget }) => currentTarget.setAttribute("open", "")}
    >
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}

interface RowsProps<Row> {
  /** What one row is, such as "header". */
  noun: string;
  initial: readonly Row[];
  blank: Row;
  children: (row: Row, key: number) => ReactNode;
}

/** A group of fields that can be repeated. */
export function Rows<Row>({ noun, initial, blank, children }: RowsProps<Row>): ReactNode {
  const [rows, setRows] = useState(initial.map((row, key) => ({ row, key })));
  return (
    <>
      {rows.map(({ row, key }, index) => (
        <div key={key} className="setup-row">
          {children(row, key)}
          <Button
            variant="quiet"
            icon={X}
            label={`Remove ${noun} ${index + 1}`}
            onClick={() => setRows(rows.filter((other) => other.key !== key))}
          />
        </div>
      ))}
      <div className="row">
        <Button
          compact
          icon={Plus}
          onClick={() => setRows([...rows, { row: blank, key: (rows.at(-1)?.key ?? 0) + 1 }])}
        >
          Add a {noun}
        </Button>
      </div>
    </>
  );
}

export function RemoveButton(props: { name: string; onRemove: () => unknown; children: ReactNode }): ReactNode {
  return (
    <FormButton
      button={{ variant: "quiet", icon: Trash2, label: `Remove ${props.name}` }}
      title={`Remove ${props.name}?`}
      submit="Remove"
      danger
      onSubmit={props.onRemove}
    >
      <p>{props.children}</p>
    </FormButton>
  );
}

export function ZoneInput({ zone }: { zone: string }): ReactNode {
  return (
    <>
      <Input name="timezone" label="Time zone" required list="setup-zones" defaultValue={zone} />
      <datalist id="setup-zones">
        {Intl.supportedValuesOf("timeZone").map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
