import "./markdown.css";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Fragment, memo, type NamedExoticComponent, type ReactNode } from "react";
import { Code, Outside } from "./display.tsx";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };

function decoded(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (whole, name: string) => ENTITIES[name] ?? whole);
}

function each<Part>(parts: Part[], show: (part: Part) => ReactNode): ReactNode {
  return parts.map((part, index) => <Fragment key={index}>{show(part)}</Fragment>);
}

function all(tokens: Token[]): ReactNode {
  return each(tokens as MarkedToken[], element);
}

function list({ ordered, start, items }: Tokens.List): ReactNode {
  const rows = each(items, ({ task, checked, tokens }) => (
    <li>
      {task && (checked ? "☑ " : "☐ ")}
      {all(tokens)}
    </li>
  ));
  return ordered ? <ol start={Number(start)}>{rows}</ol> : <ul>{rows}</ul>;
}

function table({ header, rows }: Tokens.Table): ReactNode {
  const row = (cells: Tokens.TableCell[], Cell: "th" | "td"): ReactNode => (
    <tr>
      {each(cells, ({ align, tokens }) => (
        <Cell style={{ textAlign: align ?? "left" }}>{all(tokens)}</Cell>
      ))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <div className="markdown-table" tabIndex={0}>
      <table>
        <thead>{row(header, "th")}</thead>
        <tbody>{each(rows, (cells) => row(cells, "td"))}</tbody>
      </table>
    </div>
  );
}

function element(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "heading":
      return token.depth <= 2 ? <h3>{all(token.tokens)}</h3> : <h4>{all(token.tokens)}</h4>;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{all(token.tokens)}</blockquote>;
    case "list":
      return list(token);
    case "table":
      return table(token);
    case "code":
      return <Code label="Code">{token.text}</Code>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
    case "em":
    case "del":
      return <token.type>{all(token.tokens)}</token.type>;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return <Outside href={decoded(token.href)}>{all(token.tokens)}</Outside>;
    case "image":
      return <span className="muted">[Image not loaded: {token.text || token.href}]</span>;
    case "html":
      return token.block ? <p className="text">{token.text.trim()}</p> : token.text;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? all(token.tokens) : decoded(token.text);
    default:
      return token.raw;
  }
}

function tokensOf(text: string): Token[] {
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Nesting that is deep enough overflows the lexer's stack.
    return [{ type: "html", block: true, raw: text, text }];
  }
}

/** Markdown that is not trusted: HTML stays text, no image is loaded, and only HTTP addresses become links. */
export const Markdown: NamedExoticComponent<{ children: string }> = memo(({ children }) => (
  <div className="markdown">{all(tokensOf(children))}</div>
));
