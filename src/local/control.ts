import type { IncomingMessage } from "node:http";
import * as z from "zod";
import type { EmbeddedServices } from "./embedded-services.ts";
import { type Listening, Refusal, readBody, sameSecret, sendJson, serve } from "./http.ts";

const ReleaseFilter = z.strictObject({
  url_includes: z.string().optional(),
  body_includes: z.string().optional(),
  ids: z.array(z.string()).optional(),
});

const Faults = z.strictObject({ refuse_publishes: z.boolean().optional(), double_callbacks: z.boolean().optional() });

interface ControlOptions extends Pick<EmbeddedServices, "mail" | "queue"> {
  apiKey: string;
  runCron(): Promise<void>;
}

/** The routes that let a script read the caught mail and move time forward. No deployment has them. */
export function startControl({ apiKey, mail, queue, runCron }: ControlOptions): Promise<Listening> {
  async function answer(request: IncomingMessage): Promise<unknown> {
    if (!sameSecret(request.headers["x-api-key"], apiKey)) {
      throw new Refusal(401, "Send the operator's key in X-API-Key.");
    }
    switch (`${request.method} ${request.url?.split("?")[0]}`) {
      case "GET /mail":
        return embedded(mail, "Mail").list();
      case "GET /queue":
        return embedded(queue, "The queue").waiting();
      case "POST /queue/release":
        return { released: await embedded(queue, "The queue").release(await readOptions(request, ReleaseFilter)) };
      case "PUT /queue/faults": {
        const faults = await readOptions(request, Faults);
        embedded(queue, "The queue").failPublishes(faults.refuse_publishes ?? false);
        embedded(queue, "The queue").doubleDeliveries(faults.double_callbacks ?? false);
        return faults;
      }
      case "POST /cron":
        await runCron();
        return { ok: true };
      default:
        throw new Refusal(
          404,
          "The routes are GET /mail, GET /queue, POST /queue/release, PUT /queue/faults and POST /cron.",
        );
    }
  }

  return serve(async (request, response) => sendJson(response, 200, await answer(request)));
}

function embedded<Service>(service: Service | undefined, name: string): Service {
  if (!service) throw new Refusal(409, `${name} is set to an outside service, so the local stack cannot see it.`);
  return service;
}

async function readOptions<Schema extends z.ZodObject>(
  request: IncomingMessage,
  schema: Schema,
): Promise<z.output<Schema>> {
  const body = (await readBody(request)).toString().trim();
  try {
    return schema.parse(JSON.parse(body || "{}"));
  } catch {
    throw new Refusal(
      400,
      `The body must be empty, or a JSON object with any of ${Object.keys(schema.shape).join(", ")}.`,
    );
  }
}
