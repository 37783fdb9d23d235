import { type ReactNode, useState } from "react";
import type { Schema } from "./document.ts";
import { allowedValues, limits, shapes, typeName, variants } from "./schema.ts";

const OPEN_LEVELS = 2;

/** Text in which backticks mark code. */
export function Prose({ children }: { children: string }): ReactNode {
  return <p>{children.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</p>;
}

interface FieldProps {
  name: string;
  schema: Schema;
  required?: boolean;
  /** Where a parameter goes. */
  place?: string;
  depth?: number;
}

export function Field({ name, schema, required, place, depth = 0 }: FieldProps): ReactNode {
  const [open, setOpen] = useState(depth < OPEN_LEVELS);
  const description = variants(schema).find((one) => one.description)?.description;
  const values = [...new Set(allowedValues(schema))];
  const bounds = limits(schema);
  return (
    <li>
      <div className="row">
        <code className="reference-name">{name}</code>
        <span className="muted small">
          {typeName(schema)}
          {place && `, in the ${place}`}
        </span>
        {required && <span className="reference-required small">required</span>}
      </div>
      {description && <Prose>{description}</Prose>}
      {values.length > 0 && (
        <p className="reference-values muted small">
          {values.length === 1 ? "Value" : "Values"}
          {values.map((value) => (
            <code key={value}>{value}</code>
          ))}
        </p>
      )}
      {bounds && <p className="muted small text">{bounds}</p>}
      {shapes(schema).length > 0 && (
        <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary className="muted small">Fields of {name}</summary>
          {open && <Tree schema={schema} depth={depth + 1} />}
        </details>
      )}
    </li>
  );
}

export function Tree({ schema, depth = 0 }: { schema: Schema; depth?: number }): ReactNode {
  const all = shapes(schema);
  return all.map(({ properties = {}, required = [] }, index) => (
    <div key={index}>
      {all.length > 1 && <strong className="small">{index === 0 ? "Either" : "Or"}</strong>}
      <ul className="reference-tree">
        {Object.entries(properties).map(([name, field]) => (
          <Field key={name} name={name} schema={field} required={required.includes(name)} depth={depth} />
        ))}
      </ul>
    </div>
  ));
}
