import { z } from "zod";
import { withoutQuery } from "../crawl/urls.ts";
import { type Answer, isSuccess, Landmark, landmarkOf } from "../probe/answer.ts";
import { HttpUrl } from "../probe/endpoint.ts";
import { excerpt, MASK } from "../probe/excerpt.ts";
import { freshMarker } from "../probe/marker.ts";
import type { CheckId } from "./catalog.ts";
import { type Check, notShown } from "./check.ts";

const Kind = z.enum(["git", "svn", "env", "dump", "php", "passwords", "key", "cloud", "web-config", "archive"]);
type Kind = z.infer<typeof Kind>;

const REPOSITORIES: Kind[] = ["git", "svn"];

interface FileKind {
  noun: string;
  gives: string;
  /** Usual places. The paths of one inner list are parts of one exposure, which is reported once. */
  places: string[][];
  /** Names under which a file that the crawler came across may be of this kind. */
  name?: RegExp;
  /** It goes into the evidence, so it must match no secret. */
  signature: RegExp;
}

const KINDS: Record<Kind, FileKind> = {
  git: {
    noun: "Git repository",
    gives: "the source code and its history",
    places: [[".git/HEAD", ".git/config"]],
    signature: /^ref: refs\/\S+|^\[core\]\s+(repositoryformatversion|filemode|bare)\b|^[0-9a-f]{40}\n$/,
  },
  svn: {
    noun: "Subversion working copy",
    gives: "the source code",
    places: [[".svn/wc.db"]],
    signature: /^SQLite format 3/,
  },
  env: {
    noun: "environment file",
    gives: "the application's settings and secrets",
    places: [[".env"], [".env.local"], [".env.production"], [".env.bak"]],
    name: /\.env(\.(?!example|sample|dist|template)\w+)?$/,
    signature: /^(export )?[A-Z0-9_]{0,40}(KEY|SECRET|PASS|TOKEN|DATABASE|DB_|APP_|_URL|_HOST)[A-Z0-9_]{0,40} ?=/m,
  },
  dump: {
    noun: "database dump",
    gives: "the database's structure and contents",
    places: [["backup.sql"], ["dump.sql"], ["database.sql"], ["db.sql"]],
    name: /(backup|dump|db|database).*\.sql(\.bak)?$/i,
    signature: /^(-- (MySQL|MariaDB|PostgreSQL database) dump|CREATE TABLE |INSERT INTO )/m,
  },
  php: {
    noun: "copy of PHP settings",
    gives: "source code, and often the database's password",
    places: [["config.php.bak"], ["config.php~"], ["wp-config.php.bak"]],
    name: /\.(php|inc)(~|\.(bak|old|orig|save))$/,
    signature: /^\s*<\?php/,
  },
  passwords: {
    noun: "password file",
    gives: "user names and password hashes",
    places: [[".htpasswd"]],
    name: /\.htpasswd$/,
    signature: /(?<=^[\w.@-]{1,64}):(\$(apr1|2[aby]|[156])\$|\{SHA\})/m,
  },
  key: {
    noun: "private key",
    gives: "the means to pass for the key's owner",
    places: [[".ssh/id_rsa"], ["id_rsa"], ["server.key"]],
    name: /\.(key|pem)$|id_(rsa|ed25519)$/,
    signature: /(?<=^-----)BEGIN [A-Z ]*PRIVATE KEY/m,
  },
  cloud: {
    noun: "AWS credentials file",
    gives: "access to the cloud account",
    places: [[".aws/credentials"]],
    signature: /^aws_secret_access_key(?=\s*=)/m,
  },
  "web-config": {
    noun: "IIS settings file",
    gives: "the application's settings and connection strings",
    places: [["web.config"]],
    signature: /<(connectionStrings|appSettings|system\.web)>/,
  },
  archive: {
    noun: "backup archive",
    gives: "whatever was backed up",
    places: [["backup.zip"]],
    // biome-ignore lint/suspicious/noControlCharactersInRegex: these bytes start a ZIP file
    signature: /^PK(?=\x03\x04)/,
  },
};

const Data = z.object({ kind: Kind, urls: z.array(HttpUrl) });
const Subject = z.object({ kind: Kind, url: HttpUrl, home: HttpUrl, landmark: Landmark });

/** A page that quotes such a file is not the file. The body decides, since servers often mislabel odd files. */
function signatureIn({ response }: Answer, kind: Kind): string | null {
  const start = response.body.slice(0, 20_000);
  const isPage = /^\s*<(!doctype html|!--|html|head|body|div|main|pre|p|h1|title|meta)\b/i.test(start);
  return isSuccess(response) && !isPage ? (KINDS[kind].signature.exec(start)?.[0] ?? null) : null;
}

function safePart({ response }: Answer, kind: Kind, signature: string): string {
  if (kind !== "env") return `${signature}\n[the rest of the file is not kept]`;
  const names = response.body.match(/^(export )?[A-Z][A-Z0-9_]{1,60}(?= ?=[^=\n])/gm) ?? [];
  return names.map((name) => `${name}=${MASK}`).join("\n");
}

const exposureCheck = (id: CheckId, kinds: Kind[]): Check<z.infer<typeof Data>, z.infer<typeof Subject>> => ({
  id,
  tool: "find_exposures",
  rule: "The URL returns content with the signature of that kind of file, and a made-up name beside it does not.",
  data: Data,
  subject: Subject,

  leads(surface) {
    return kinds.flatMap((kind) => {
      const lead = (urls: string[]) => ({ key: urls.join(" "), target: urls[0] ?? "", data: { kind, urls } });
      const { places, name } = KINDS[kind];
      if (surface.kind === "root") return places.map((paths) => lead(paths.map((path) => surface.url + path)));
      if (surface.kind !== "answer") return [];
      const url = withoutQuery(surface.answer.response.url);
      return name?.test(new URL(url).pathname) && signatureIn(surface.answer, kind) ? [lead([url])] : [];
    });
  },

  async detect({ kind, urls }, prober) {
    for (const url of urls) {
      if (!signatureIn(await prober.get(url), kind)) continue;
      const { noun, gives } = KINDS[kind];
      const home = new URL(REPOSITORIES.includes(kind) ? ".." : ".", url).href;
      return {
        title: `Exposed ${noun} at ${new URL(url).pathname}`,
        description: `Anyone can download ${url}. Its content is that of a real ${noun}, which gives away ${gives}.`,
        url,
        method: "GET",
        parameter: null,
        discriminator: kind,
        steps: [
          `Request ${url} and see the content of the ${noun}.`,
          "Request a made-up name in the same folder and see that it gives no such content.",
        ],
        subject: { kind, url, home, landmark: landmarkOf((await prober.get(home)).response) },
      };
    }
    return null;
  },

  async validate({ kind, url, home, landmark }, prober) {
    const probe = await prober.get(url);
    const signature = signatureIn(probe, kind);
    if (!signature) {
      const verdict = notShown(
        "The site answers, and the file is not served.",
        probe,
        await prober.get(home),
        landmark,
      );
      // Whatever is there now may still be secret.
      return { ...verdict, probe: excerpt(probe, { only: "" }) };
    }
    const control = await prober.get(url.replace(/\/(\.?)[^/.]*([^/]*)$/, `/$1${freshMarker()}$2`));
    const evidence = { probe: excerpt(probe, { only: safePart(probe, kind, signature) }) };
    if (signatureIn(control, kind)) {
      const rationale = "A made-up name gives the same kind of content, so it is a catch-all answer.";
      return { outcome: "absent", rationale, ...evidence, control: excerpt(control, { only: "" }) };
    }
    const rationale = `The content is that of a real ${KINDS[kind].noun}. A made-up name got status ${control.response.status} and no such content.`;
    return { outcome: "present", rationale, ...evidence, control: excerpt(control) };
  },
});

export const exposedFileChecks = [
  exposureCheck("exposed-repository", REPOSITORIES),
  exposureCheck(
    "exposed-file",
    Kind.options.filter((kind) => !REPOSITORIES.includes(kind)),
  ),
];
