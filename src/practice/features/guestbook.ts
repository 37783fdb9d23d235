import { html, raw } from "hono/html";
import { type Feature, flaw, lookAlike, type ShopApp } from "../feature.ts";
import { formField, hasFormToken } from "../input.ts";
import { expiredForm, formTokenField, page } from "../layout.ts";

const stored = flaw("xss-stored", 79, "/guestbook", "comment", "Stored XSS in a comment");

const MAX_ENTRIES = 200;
const MAX_LENGTH = 500;

function mountBoard(app: ShopApp, path: string, title: string, trustsComments: () => boolean): void {
  const entries = [{ author: "A regular", comment: "The parcel came a day early." }];

  app.get(path, (c) => {
    const items = entries.map(
      ({ author, comment }) => html`<li><h3>${author}</h3><p>${trustsComments() ? raw(comment) : comment}</p></li>`,
    );
    return page(
      c,
      title,
      html`<form method="post" action="${path}">
        ${formTokenField(c)}
        <label>Name <input name="author" required></label>
        <textarea name="comment" aria-label="Comment" required></textarea>
        <button>Add comment</button>
      </form>
      <ul class="cards">${items}</ul>`,
    );
  });

  app.post(path, async (c) => {
    if (!(await hasFormToken(c))) return expiredForm(c);
    const field = async (name: string) => (await formField(c, name)).slice(0, MAX_LENGTH);
    entries.unshift({ author: await field("author"), comment: await field("comment") });
    entries.splice(MAX_ENTRIES);
    return c.redirect(path, 303);
  });
}

export const guestbook: Feature = {
  flaws: [stored],
  lookAlikes: [
    lookAlike("encoded-author", "/guestbook", "author", stored),
    lookAlike("encoded-comment", "/questions", "comment", stored),
  ],
  mount(app, shop) {
    mountBoard(app, "/guestbook", "Guest book", () => shop.has(stored));
    mountBoard(app, "/questions", "Questions", () => false);
  },
};
