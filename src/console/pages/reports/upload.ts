import type { Entered } from "../../ui/form.tsx";

/** The form's `file` field, as the body of an upload. */
export function fileOf(form: Entered): FormData {
  const body = new FormData();
  for (const file of form.files("file")) body.append("file", file);
  return body;
}
