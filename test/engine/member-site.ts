import type { Identity } from "../../src/engine/session/identity.ts";
import { escapeHtml, html, ORIGIN, redirect, type Site } from "./bench.ts";

export const PASSWORD = "c0rrect&horse<1>";

export function formLogin(user: string, password = PASSWORD, origin = ORIGIN): Partial<Identity> {
  return { name: user, login: { url: `${origin}/login`, format: "form", fields: { user, password }, token: null } };
}

interface Options {
  /** Requests after which a session ends. */
  lifetime?: number;
  /** Shows an anonymous visitor a plain page where it would redirect. */
  silent?: boolean;
}

/** A site with a cookie login and one-time form tokens. `/notes` and `/post` are flawed for members, `/find` for visitors. */
export function memberSite({ lifetime = Number.POSITIVE_INFINITY, silent = false }: Options = {}) {
  const sessions = new Map<string, { user?: string; token?: string; uses: number }>();
  const state = { password: PASSWORD, logins: 0, refused: 0, fixed: false, issued: [] as string[], sessions };
  const start = (response: Response, user?: string) => {
    const id = crypto.randomUUID();
    const session: { user?: string; token?: string; uses: number } = { user, uses: 0 };
    sessions.set(id, session);
    if (user) state.issued.push(id);
    response.headers.set("set-cookie", `sid=${id}; Path=/; SameSite=Lax${user ? "" : "; HttpOnly"}`);
    return session;
  };
  const site: Site = async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    const id = /sid=([\w-]+)/.exec(request.headers.get("cookie") ?? "")?.[1] ?? "";
    if (sessions.get(id)?.user && ++sessions.get(id)!.uses > lifetime) sessions.delete(id);
    const session = sessions.get(id);
    const user = session?.user;
    const form = new URLSearchParams(await request.text());
    const token = crypto.randomUUID();
    const hidden = `<input type="hidden" name="csrf" value="${token}">`;
    const forged = request.method === "POST" && (!session?.token || form.get("csrf") !== session.token);

    if (pathname === "/login" && request.method === "POST") {
      sessions.delete(id);
      if (forged) return html("Bad token", { status: 400 });
      const known = ["alice", "bob"].includes(form.get("user") ?? "");
      if (!known || form.get("password") !== state.password) {
        if (known) state.refused++;
        return html(`Unknown: ${form.get("user")} <input type="password">`);
      }
      state.logins++;
      const response = redirect("/account");
      start(response, form.get("user")!);
      return response;
    }
    if (pathname === "/login") {
      if (user) return redirect("/account");
      const page = html(
        `<form method="post">${hidden}<input name="user"><input type="password" name="password"></form>`,
      );
      (session ?? start(page)).token = token;
      return page;
    }
    if (pathname === "/") return html(user ? "Home" : '<form action="/find"><input name="q"></form>');
    if (pathname === "/find") return user ? redirect("/") : html(`Nothing for ${searchParams.get("q")}`);
    if (!["/account", "/notes", "/post"].includes(pathname)) return html("Not found", { status: 404 });
    if (!session || !user) return silent ? html("Members see more here") : redirect("/login");
    if (pathname === "/post") return forged ? html("Bad token", { status: 400 }) : html(`Saved ${form.get("text")}`);
    if (pathname === "/notes") {
      const tag = searchParams.get("tag") ?? "";
      const echo = `${escapeHtml(state.password)} ${id} ${request.headers.get("x-pass") ?? ""}`;
      return html(`Notes of ${user} on ${state.fixed ? escapeHtml(tag) : tag} <p>${echo}</p>`);
    }
    session.token = token;
    return html(`Welcome, ${user} <a href="/notes?tag=work">Notes</a> <a href="/logout">Sign out</a>
      <form method="post" action="/post">${hidden}<input name="text"></form>`);
  };
  return { site, state };
}
