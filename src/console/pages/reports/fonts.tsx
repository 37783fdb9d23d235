import { Plus, Trash2, Type } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/index.ts";
import { useSession } from "../../api/session.ts";
import { FormButton } from "../../ui/dialog.tsx";
import { Time } from "../../ui/display.tsx";
import { Input } from "../../ui/fields.tsx";
import { fileSize } from "../../ui/format.ts";
import { Card } from "../../ui/page.tsx";
import { ListTable } from "../../ui/table.tsx";
import { fileOf } from "./upload.ts";

const BUILT_IN = "PDFs show Latin, Greek and Cyrillic.";

export function Fonts(): ReactNode {
  const add = useAction("fonts.add");
  const remove = useAction("fonts.remove");
  if (!useSession().user.operator)
    return <Card title="Fonts" description={`${BUILT_IN} For another script, ask the operator to add a font.`} />;
  return (
    <Card
      title="Fonts"
      description={`${BUILT_IN} Fonts for other scripts serve every account, and are tried in the order added.`}
      actions={
        <FormButton
          button={{ icon: Plus, children: "Add a font" }}
          title="Add a font"
          submit="Upload"
          onSubmit={(form) => add.mutateAsync({ body: fileOf(form) })}
        >
          <Input
            name="file"
            label="Font file"
            type="file"
            accept=".ttf,.otf"
            required
            hint="A .ttf or .otf file. All fonts together may be 20 MB."
          />
        </FormButton>
      }
    >
      <ListTable
        id="fonts.list"
        input={{}}
        label="Fonts"
        empty={{ icon: Type, title: "No fonts added", children: "Add one, such as Noto Sans JP for Japanese." }}
        columns={[
          { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
          { title: "Added", cell: ({ created_at }) => <Time value={created_at} /> },
          { title: "Size", right: true, cell: ({ size_bytes }) => fileSize(size_bytes) },
          {
            title: "",
            cell: ({ id, name }) => (
              <FormButton
                button={{ variant: "quiet", icon: Trash2, label: `Remove ${name}` }}
                title={`Remove ${name}?`}
                submit="Remove"
                danger
                onSubmit={() => remove.mutateAsync({ fontId: id })}
              >
                <p>New PDFs will show codes in place of the characters that only this font has.</p>
              </FormButton>
            ),
          },
        ]}
      />
    </Card>
  );
}
