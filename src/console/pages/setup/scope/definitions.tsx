import { FileCode, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../../api/index.ts";
import { FormButton } from "../../../ui/dialog.tsx";
import { Time } from "../../../ui/display.tsx";
import { Input } from "../../../ui/fields.tsx";
import type { Entered } from "../../../ui/form.tsx";
import { number } from "../../../ui/format.ts";
import { Section } from "../../../ui/page.tsx";
import { ListTable } from "../../../ui/table.tsx";
import { usePentest } from "../../pentest/context.ts";
import { RemoveButton } from "../parts.tsx";

export function Definitions({ writable }: { writable: boolean }): ReactNode {
  const { id: pentestId } = usePentest();
  const create = useAction("apiDefinitions.create");
  const remove = useAction("apiDefinitions.delete");
  function upload(form: Entered): Promise<unknown> {
    const body = new FormData();
    for (const file of form.files("file")) body.append("file", file);
    return create.mutateAsync({ pentestId, body });
  }
  return (
    <Section
      title="API definitions"
      description="A run reads them when it starts. They never widen the scope."
      actions={
        writable && (
          <FormButton
            button={{ icon: Upload, children: "Add a definition" }}
            title="Add an API definition"
            submit="Upload"
            onSubmit={upload}
          >
            <Input
              name="file"
              label="OpenAPI file"
              type="file"
              required
              accept=".json,.yaml,.yml"
              hint="Version 2 or 3, as JSON or YAML, up to 5 MB."
            />
          </FormButton>
        )
      }
    >
      <ListTable
        id="apiDefinitions.list"
        input={{ pentestId }}
        label="API definitions"
        empty={{
          icon: FileCode,
          title: "No definitions",
          children: "Add an OpenAPI file to test what no page links to.",
        }}
        columns={[
          { title: "Title", cell: ({ title }) => <strong>{title}</strong> },
          { title: "OpenAPI", cell: ({ openapi_version }) => openapi_version },
          { title: "Base path", cell: ({ base_path }) => <code>{base_path || "/"}</code> },
          { title: "Operations", cell: ({ operations }) => number(operations) },
          { title: "Added", cell: ({ created_at }) => <Time value={created_at} /> },
          {
            title: "",
            cell: ({ id, title }) =>
              writable && (
                <RemoveButton name={title} onRemove={() => remove.mutateAsync({ pentestId, definitionId: id })}>
                  Later runs test only the operations that they find by themselves.
                </RemoveButton>
              ),
          },
        ]}
      />
    </Section>
  );
}
