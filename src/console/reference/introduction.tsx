import type { ReactNode } from "react";
import { Code, Facts } from "../ui/display.tsx";
import { Card, Page } from "../ui/page.tsx";
import { DOCUMENT_PATH, jsonSchemaOf, type Reference } from "./document.ts";
import { Prose, Tree } from "./tree.tsx";

export function Introduction({
  reference: { version, servers, operations, failure },
}: {
  reference: Reference;
}): ReactNode {
  return (
    <div className="reference-introduction">
      <Page
        title="API reference"
        description={
          <>
            Version {version}, with {operations.length} operations. Also as <a href={DOCUMENT_PATH}>OpenAPI 3.1</a>.
          </>
        }
      >
        <Card title="Hosts" description="Each operation names the one that serves it.">
          <Facts
            facts={Object.fromEntries(
              servers.map(({ description, url }) => [description, <code key={url}>{url}</code>]),
            )}
          />
        </Card>
        <Card title="Authentication">
          <p>
            <a href="/console/tokens">Create an API token</a> and send it to either host as <code>X-API-Key</code>. It
            needs the permission that the operation names. <code>Authorization: Bearer</code> is only for a login's
            access token.
          </p>
          <Code label="A first request">{`curl '${servers[0]?.url}/pentests' -H "X-API-Key: $SALLYPORT_API_KEY"`}</Code>
        </Card>
        <Card title="Envelopes">
          <Prose>
            A JSON answer has its result in `data`. Times are UTC. Answers may gain fields, so ignore those that you do
            not know. Files and event streams have no envelope.
          </Prose>
          <Code label="An answer">
            {'{ "success": true, "data": { "id": 1, "created_at": "2031-01-31 09:00:00" } }'}
          </Code>
        </Card>
        <Card title="Paging">
          <Prose>
            Lists take `page`, from 1, and `per_page`, which is at most 100. Read on until `current_page` reaches
            `total_pages`.
          </Prose>
          <Code label="A page">
            {
              '{ "items": [], "pagination": { "total": 45, "count": 0, "per_page": 20, "current_page": 4, "total_pages": 3 } }'
            }
          </Code>
        </Card>
        <Card title="Errors">
          <Prose>
            Branch on `error.details.code`, since messages may be reworded. `error.details.fields` says what is wrong
            with each field. A record that is not yours gives 404. After a 429, wait for `Retry-After` seconds. To
            repeat a creating POST safely, send an `Idempotency-Key`.
          </Prose>
          <Tree schema={jsonSchemaOf(failure) ?? {}} />
        </Card>
      </Page>
    </div>
  );
}
