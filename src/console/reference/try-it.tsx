import { Play, Square } from "lucide-react";
import { type ReactNode, type SubmitEvent, useEffect, useState } from "react";
import { Button } from "../ui/button.tsx";
import { Code } from "../ui/display.tsx";
import { Input, Select, TextArea } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { Card } from "../ui/page.tsx";
import { type Answer, AnswerView, readAnswer } from "./answer.tsx";
import { jsonSchemaOf, type Operation, type Parameter } from "./document.ts";
import { curlLine, type Draft, requestOf, takes } from "./request.ts";
import { allowedValues, sample, typeName, variants } from "./schema.ts";

export interface KeyProps {
  apiKey: string;
  onApiKey: (key: string) => void;
}

function bodyFor({ requestBody }: Operation, whole: boolean): string {
  const schema = jsonSchemaOf(requestBody);
  return schema ? JSON.stringify(sample(schema, whole), null, 2) : "";
}

/** An upload has no schema, but its description names the field first. */
function fileFieldOf({ requestBody }: Operation): string {
  if (jsonSchemaOf(requestBody)?.properties?.files) return "files";
  return /`([\w[\]]+)`/.exec(requestBody?.description ?? "")?.[1] ?? "file";
}

function ParameterInput({
  parameter,
  onChange,
}: {
  parameter: Parameter;
  onChange: (value: string) => void;
}): ReactNode {
  const { name, required, schema } = parameter;
  const shared = { name, label: name, required };
  const closed = variants(schema).every((one) => one.enum || one.type === "null");
  const values = schema.type === "boolean" ? ["true", "false"] : closed ? allowedValues(schema) : [];
  if (values.length > 0) {
    const options = ["", ...values].map((value) => ({ value, label: value || "Not given" }));
    return <Select {...shared} options={options} onChange={({ target }) => onChange(target.value)} />;
  }
  const placeholder = schema.type === "array" ? "one,another" : String(schema.default ?? typeName(schema));
  return <Input {...shared} placeholder={placeholder} onChange={({ target }) => onChange(target.value)} />;
}

export function TryIt({ operation, apiKey, onApiKey }: KeyProps & { operation: Operation }): ReactNode {
  const [draft, setDraft] = useState<Draft>({
    values: {},
    body: bodyFor(operation, false),
    files: [],
    fileField: fileFieldOf(operation),
  });
  const [answer, setAnswer] = useState<Answer>();
  const [fault, setFault] = useState<string>();
  const [running, setRunning] = useState<AbortController>();
  useEffect(() => () => running?.abort(), [running]);
  const change = (changes: Partial<Draft>): void => setDraft({ ...draft, ...changes });
  const whole = bodyFor(operation, true);

  async function send(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const controller = new AbortController();
    setAnswer(undefined);
    setFault(undefined);
    setRunning(controller);
    try {
      await readAnswer(await fetch(requestOf(operation, draft, apiKey), { signal: controller.signal }), setAnswer);
    } catch (error) {
      const { message } = error as Error;
      if (!controller.signal.aborted)
        setFault(error instanceof TypeError ? `The request did not complete. ${message}` : message);
    } finally {
      setRunning(undefined);
    }
  }

  return (
    <Card title="Try it" description="The request is real, and acts on your records.">
      <form className="stack" onSubmit={send}>
        {operation["x-access"] !== "public" && (
          <Input
            name="api-key"
            label="API key"
            type="password"
            autoComplete="off"
            placeholder="rk_…"
            hint="Forgotten when you leave or reload this page."
            value={apiKey}
            onChange={({ target }) => onApiKey(target.value)}
          />
        )}
        {operation.parameters.length > 0 && (
          <div className="grid narrow">
            {operation.parameters.map((parameter) => (
              <ParameterInput
                key={parameter.name}
                parameter={parameter}
                onChange={(value) => change({ values: { ...draft.values, [parameter.name]: value } })}
              />
            ))}
          </div>
        )}
        {takes(operation, "multipart/form-data") && (
          <div className="grid narrow">
            <Input
              name="file"
              label="File"
              type="file"
              multiple
              onChange={({ target }) => change({ files: Array.from(target.files ?? []) })}
            />
            <Input
              name="field"
              label="Form field"
              value={draft.fileField}
              onChange={({ target }) => change({ fileField: target.value })}
            />
          </div>
        )}
        {takes(operation, "application/json") && (
          <TextArea
            name="body"
            label="JSON body"
            spellCheck={false}
            rows={Math.min(16, draft.body.split("\n").length + 1)}
            hint={draft.files.length > 0 ? "Its keys are sent as form fields beside the file." : undefined}
            value={draft.body}
            onChange={({ target }) => change({ body: target.value })}
          />
        )}
        <div className="row end">
          {draft.body !== whole && draft.body === bodyFor(operation, false) && (
            <Button variant="quiet" onClick={() => change({ body: whole })}>
              Add optional fields
            </Button>
          )}
          {running && (
            <Button icon={Square} onClick={() => running.abort()}>
              Stop
            </Button>
          )}
          <Button
            type="submit"
            variant={operation.method === "DELETE" ? "danger" : "primary"}
            icon={Play}
            busy={Boolean(running)}
          >
            Send
          </Button>
        </div>
      </form>
      {fault && <Notice tone="bad">{fault}</Notice>}
      {answer && <AnswerView answer={answer} />}
      <Code label="curl command">{curlLine(operation, draft)}</Code>
    </Card>
  );
}
