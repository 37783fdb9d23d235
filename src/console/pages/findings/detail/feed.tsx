import { History, MessageSquare, Pencil, Trash2, UserCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Item, useAction, useApi } from "../../../api/index.ts";
import { useSession } from "../../../api/session.ts";
import { FormButton } from "../../../ui/dialog.tsx";
import { Time } from "../../../ui/display.tsx";
import { TextArea } from "../../../ui/fields.tsx";
import { Form } from "../../../ui/form.tsx";
import { Card } from "../../../ui/page.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { Pager } from "../../../ui/table.tsx";
import { idsOf } from "../finding.tsx";
import type { PartProps } from "./props.ts";

const PER_PAGE = 100;
const ICONS = { comment: MessageSquare, status_change: History, assignment: UserCheck };

function Entry({ entry, finding, owner }: PartProps & { entry: Item<"comments.list"> }): ReactNode {
  const { user } = useSession();
  const edit = useAction("comments.edit");
  const remove = useAction("comments.delete");
  const ids = { ...idsOf(finding), commentId: entry.id };
  const Icon = ICONS[entry.type];
  return (
    <li className="row findings-line">
      <Icon className="muted" />
      <div>
        <div className="small">
          <strong>{entry.username ?? (entry.type === "comment" ? "A former user" : "Sallyport")}</strong>{" "}
          <span className="muted">
            <Time value={entry.created_at} />
            {entry.updated_at !== entry.created_at && " · edited"}
          </span>
        </div>
        <p className={entry.type === "comment" ? "text" : "text muted"}>{entry.comment}</p>
      </div>
      {entry.type === "comment" && entry.user_id === user.id && owner.can("vulnerabilities:write") && (
        <>
          <FormButton
            button={{ variant: "quiet", icon: Pencil, label: "Edit your comment" }}
            title="Edit your comment"
            submit="Save"
            onSubmit={(form) => edit.mutateAsync({ ...ids, body: { comment: form.text("comment") } })}
          >
            <TextArea name="comment" label="Comment" required maxLength={5000} defaultValue={entry.comment} />
          </FormButton>
          <FormButton
            button={{ variant: "quiet", icon: Trash2, label: "Delete your comment" }}
            title="Delete your comment?"
            submit="Delete"
            danger
            onSubmit={() => remove.mutateAsync(ids)}
          >
            <p>It cannot be brought back.</p>
          </FormButton>
        </>
      )}
    </li>
  );
}

/** Comments, status changes, reviews and assignments, oldest first. */
export function Feed({ finding, owner }: PartProps): ReactNode {
  const [page, setPage] = useState(1);
  const query = useApi(
    "comments.list",
    { ...idsOf(finding), query: { page, per_page: PER_PAGE } },
    { keepPrevious: true },
  );
  const add = useAction("comments.add");
  return (
    <Card title="Activity">
      <Loaded query={query}>
        {({ items, pagination }) => (
          <>
            {items.length === 0 ? (
              <p className="muted">Comments and changes appear here.</p>
            ) : (
              <ol className="stack findings-feed" aria-label="Activity">
                {items.map((entry) => (
                  <Entry key={entry.id} {...{ entry, finding, owner }} />
                ))}
              </ol>
            )}
            <Pager pagination={pagination} onPage={setPage} />
            {owner.can("vulnerabilities:write") && (
              <Form
                submit="Comment"
                clear
                onSubmit={async (form) => {
                  await add.mutateAsync({ ...idsOf(finding), body: { comment: form.text("comment") } });
                  setPage(Math.ceil((pagination.total + 1) / PER_PAGE));
                }}
              >
                <TextArea name="comment" label="Add a comment" required maxLength={5000} />
              </Form>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
