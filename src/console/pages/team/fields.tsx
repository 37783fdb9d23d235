import type { ReactNode } from "react";
import { Input, TextArea } from "../../ui/fields.tsx";
import type { Entered } from "../../ui/form.tsx";

interface Named {
  name: string;
  description: string | null;
}

export function namedBy(form: Entered): Named {
  return { name: form.text("name"), description: form.optional("description") ?? null };
}

/** For a team or a role. */
export function NameFields({ of }: { of?: Named }): ReactNode {
  return (
    <>
      <Input name="name" label="Name" required defaultValue={of?.name} />
      <TextArea name="description" label="Description" rows={2} hint="Optional." defaultValue={of?.description ?? ""} />
    </>
  );
}
