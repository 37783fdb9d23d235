import { type AnyNode, parseExpressionAt } from "acorn";

type Value = string | number;

const OPERATORS: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
};

/** Works out literals, names and arithmetic by walking the syntax tree, so no code is ever run. Throws on the rest. */
export function evaluate(source: string, names: ReadonlyMap<string, Value> = new Map()): Value {
  function valueAt(node: AnyNode): Value {
    if (node.type === "Literal") return typeof node.value === "number" ? node.value : String(node.value);
    if (node.type === "Identifier") return names.get(node.name) ?? "";
    if (node.type === "UnaryExpression" && node.operator === "-") return -Number(valueAt(node.argument));
    if (node.type === "BinaryExpression") {
      const [left, right] = [valueAt(node.left), valueAt(node.right)];
      if (node.operator === "+" && (typeof left === "string" || typeof right === "string")) return `${left}${right}`;
      const operate = OPERATORS[node.operator];
      if (operate) return operate(Number(left), Number(right));
    }
    throw new SyntaxError("Unsupported expression");
  }
  return valueAt(parseExpressionAt(`(${source})`, 0, { ecmaVersion: 2020 }));
}

const PLACEHOLDER = /\{\{(.*?)\}\}|[$#]\{(.*?)\}|<%=(.*?)%>/g;

/** A template engine that knows the delimiters of Jinja, FreeMarker, Pug and ERB. */
export function renderTemplate(template: string, names: ReadonlyMap<string, Value>): string {
  return template.replace(PLACEHOLDER, (_, braces?: string, sigil?: string, tag?: string) =>
    String(evaluate(braces ?? sigil ?? tag ?? "", names)),
  );
}
