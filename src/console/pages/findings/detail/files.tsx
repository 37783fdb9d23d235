import type { UseQueryResult } from "@tanstack/react-query";
import { Download, Trash2, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { api, type Output, useAction, useApi } from "../../../api/index.ts";
import { Button } from "../../../ui/button.tsx";
import { FormButton } from "../../../ui/dialog.tsx";
import { Time } from "../../../ui/display.tsx";
import { downloadLink } from "../../../ui/download.ts";
import { Input } from "../../../ui/fields.tsx";
import { fileSize } from "../../../ui/format.ts";
import { Card } from "../../../ui/page.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { type Finding, idsOf } from "../finding.tsx";
import type { PartProps } from "./props.ts";

export function useFiles(finding: Finding): UseQueryResult<Output<"evidenceFiles.list">> {
  return useApi("evidenceFiles.list", { ...idsOf(finding), query: { per_page: 100 } });
}

export function EvidenceFiles({ finding, owner }: PartProps): ReactNode {
  const ids = idsOf(finding);
  const upload = useAction("evidenceFiles.upload");
  const remove = useAction("evidenceFiles.delete");
  const writes = owner.can("vulnerabilities:write");
  // The list's own links last only 15 minutes, and the page may have been open for longer.
  const download = async (evidenceFileId: number): Promise<void> =>
    downloadLink((await api.evidenceFiles.get({ ...ids, evidenceFileId })).download_url);
  const add = writes && (
    <FormButton
      button={{ icon: Upload, children: "Upload" }}
      title="Upload evidence"
      submit="Upload"
      onSubmit={(form) => {
        const body = new FormData();
        for (const file of form.files("files")) body.append("files[]", file);
        return upload.mutateAsync({ ...ids, body });
      }}
    >
      <Input
        name="files"
        label="Files"
        type="file"
        multiple
        required
        accept=".jpg,.jpeg,.png,.gif,.webp,.pdf,.txt,.csv"
        hint="Images, PDF, text or CSV, up to 10 MB each."
      />
    </FormButton>
  );
  return (
    <Card title="Evidence files" actions={add}>
      <Loaded query={useFiles(finding)}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="muted">None yet. Screenshots and logs that show the fix belong here.</p>
          ) : (
            items.map(({ id, file_name, file_size, created_at }) => (
              <div key={id} className="row findings-line">
                <div>
                  <strong className="text">{file_name}</strong>
                  <div className="muted small">
                    {fileSize(file_size)} · <Time value={created_at} />
                  </div>
                </div>
                <Button variant="quiet" icon={Download} label={`Download ${file_name}`} onClick={() => download(id)} />
                {writes && (
                  <FormButton
                    button={{ variant: "quiet", icon: Trash2, label: `Delete ${file_name}` }}
                    title={`Delete ${file_name}?`}
                    submit="Delete"
                    danger
                    onSubmit={() => remove.mutateAsync({ ...ids, evidenceFileId: id })}
                  >
                    <p>It cannot be brought back.</p>
                  </FormButton>
                )}
              </div>
            ))
          )
        }
      </Loaded>
    </Card>
  );
}
