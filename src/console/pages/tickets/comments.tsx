import { Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/index.ts";
import { FormButton } from "../../ui/dialog.tsx";
import { Time } from "../../ui/display.tsx";
import { TextArea } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { authorName, type Ticket } from "./labels.tsx";

function Comment({ ticket, comment }: { ticket: Ticket; comment: Ticket["comments"][number] }): ReactNode {
  const edit = useAction("tickets.editComment");
  const remove = useAction("tickets.deleteComment");
  const path = { ticketId: ticket.id, ticketCommentId: comment.id };
  return (
    <article className="stack tight">
      <div className="row spread">
        <span>
          <strong>{authorName(ticket, comment.author)}</strong>{" "}
          <span className="muted small">
            <Time value={comment.created} />
            {comment.updated !== comment.created && " · edited"}
          </span>
        </span>
        {comment.author === "You" && (
          <div className="row">
            <FormButton
              button={{ variant: "quiet", icon: Pencil, label: "Edit comment" }}
              title="Edit your comment"
              submit="Save"
              onSubmit={(form) => edit.mutateAsync({ ...path, body: { comment: form.text("comment") } })}
            >
              <TextArea name="comment" label="Comment" rows={6} required defaultValue={comment.body} />
            </FormButton>
            <FormButton
              button={{ variant: "quiet", icon: Trash2, label: "Delete comment" }}
              title="Delete your comment?"
              submit="Delete"
              danger
              onSubmit={() => remove.mutateAsync(path)}
            >
              <p>It is removed from the support desk too.</p>
            </FormButton>
          </div>
        )}
      </div>
      <p className="text">{comment.body}</p>
    </article>
  );
}

export function Comments({ ticket }: { ticket: Ticket }): ReactNode {
  const add = useAction("tickets.addComment");
  return (
    <Card title="Conversation">
      {ticket.comments.length === 0 && <p className="muted">No comments yet. Replies appear here.</p>}
      {ticket.comments.map((comment) => (
        <Comment key={comment.id} ticket={ticket} comment={comment} />
      ))}
      <Form
        submit="Send"
        clear
        onSubmit={(form) => add.mutateAsync({ ticketId: ticket.id, body: { comment: form.text("comment") } })}
      >
        <TextArea name="comment" label="Add a comment" required />
      </Form>
    </Card>
  );
}
