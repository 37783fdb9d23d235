const PUBLIC = { security: [] };

function operation(summary: string, details: object = {}): object {
  return { summary, responses: { 200: { description: "Success" } }, ...details };
}

function parameter(place: "path" | "query", name: string, example: string | number): object {
  const type = typeof example === "number" ? "integer" : "string";
  return { parameters: [{ name, in: place, required: true, schema: { type }, example }] };
}

function body(examples: Record<string, string>): object {
  const properties = Object.entries(examples).map(([name, example]) => [name, { type: "string", example }]);
  const schema = { type: "object", required: Object.keys(examples), properties: Object.fromEntries(properties) };
  return { requestBody: { required: true, content: { "application/json": { schema } } } };
}

/** Part of the API. The rest is named only in the app's script. */
export const OPENAPI = {
  openapi: "3.0.3",
  info: { title: "Harbour Parts trade API", version: "1.4.0" },
  servers: [{ url: "/api" }],
  security: [{ bearer: [] }],
  components: { securitySchemes: { bearer: { type: "http", scheme: "bearer", bearerFormat: "JWT" } } },
  paths: {
    "/me": { get: operation("Read your profile") },
    "/orders": { get: operation("List your orders") },
    "/orders/{id}": { get: operation("Read an order", parameter("path", "id", 1041)) },
    "/billing-contacts": { get: operation("List billing contacts") },
    "/admin/takings": { get: operation("Read the day's takings") },
    "/vouchers/lookup": { post: operation("Look up a voucher", body({ code: "WELCOME10" })) },
    "/stores/lookup": { post: operation("Look up stores", { ...PUBLIC, ...body({ town: "Northport" }) }) },
    "/stock/{id}": { get: operation("Read a product's stock", { ...PUBLIC, ...parameter("path", "id", 1) }) },
    "/articles": { get: operation("List articles", { ...PUBLIC, ...parameter("query", "tag", "soldering") }) },
    "/tips": { get: operation("List tips", { ...PUBLIC, ...parameter("query", "tag", "soldering") }) },
    "/categories": { get: operation("List categories", PUBLIC) },
    "/opening-hours": { get: operation("Read the opening hours", PUBLIC) },
    "/account": { delete: operation("Delete your account") },
    "/payments": { post: operation("Pay for an order", body({ order: "1041" })) },
    "/orders/{id}/refund": { post: operation("Refund an order", parameter("path", "id", 1041)) },
    "/reminders": { post: operation("Send a reminder by email", body({ order: "1041" })) },
  },
};
