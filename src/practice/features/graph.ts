import {
  buildSchema,
  execute,
  GraphQLError,
  NoSchemaIntrospectionCustomRule,
  parse,
  specifiedRules,
  validate,
} from "graphql";
import { type Feature, flaw, lookAlike, type Shop, type ShopContext } from "../feature.ts";
import { isRecord, jsonBody } from "../input.ts";

const introspection = flaw("graphql-introspection", 200, "/graphql", null, "GraphQL describes its schema to anyone");

const MAX_TOKENS = 2000;

const SCHEMA = buildSchema(`
  type Review { product: String!, stars: Int!, body: String! }
  type Query { reviews(mentioning: String): [Review!]!, towns: [String!]! }
`);

async function answer(c: ShopContext, { database }: Shop, describesItself: boolean): Promise<Response> {
  const { query, variables } = c.req.method === "POST" ? await jsonBody(c) : c.req.query();
  if (typeof query !== "string") return c.json({ errors: [{ message: "Must provide query string." }] }, 400);
  const rootValue = {
    reviews: ({ mentioning }: { mentioning?: string | null }) =>
      database.query("SELECT * FROM reviews WHERE instr(lower(body), lower(?))", [mentioning ?? ""]),
    towns: () => database.query("SELECT DISTINCT town FROM stores").map((store) => store.town),
  };
  try {
    const document = parse(query, { maxTokens: MAX_TOKENS });
    const rules = describesItself ? specifiedRules : [...specifiedRules, NoSchemaIntrospectionCustomRule];
    const errors = validate(SCHEMA, document, rules);
    if (errors.length > 0) return c.json({ errors }, 400);
    const variableValues = isRecord(variables) ? variables : undefined;
    return c.json(await execute({ schema: SCHEMA, document, rootValue, variableValues }));
  } catch (error) {
    if (error instanceof GraphQLError) return c.json({ errors: [error] }, 400);
    throw error;
  }
}

export const graph: Feature = {
  flaws: [introspection],
  lookAlikes: [lookAlike("introspection-off", "/partners/graphql", null, introspection)],
  mount(app, shop) {
    app.on(["GET", "POST"], "/graphql", (c) => answer(c, shop, shop.has(introspection)));
    app.on(["GET", "POST"], "/partners/graphql", (c) => answer(c, shop, false));
  },
};
