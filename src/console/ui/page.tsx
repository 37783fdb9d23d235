import { ChevronLeft } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import logo from "../logo.svg";

interface Titled {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Sallyport`;
  }, [title]);
}

export function Brand({ href }: { href: string }): ReactNode {
  return (
    <Link href={href} className="brand">
      <img src={logo} alt="" width={26} height={26} />
      Sallyport
    </Link>
  );
}

export function Back({ href, label }: { href: string; label: string }): ReactNode {
  return (
    <Link href={href} className="back small">
      <ChevronLeft />
      {label}
    </Link>
  );
}

export function Page(props: Titled & { title: string; back?: { href: string; label: string } }): ReactNode {
  useTitle(props.title);
  return (
    <div className="stack">
      <div className="page-head">
        <div className="stack tight">
          {props.back && <Back {...props.back} />}
          <h1>{props.title}</h1>
          {props.description && <div className="muted">{props.description}</div>}
        </div>
        {props.actions && <div className="row">{props.actions}</div>}
      </div>
      {props.children}
    </div>
  );
}

/** A titled part of a page, with no box around it. */
export function Section({
  title,
  description,
  actions,
  children,
  className = "stack",
}: Titled & { className?: string }): ReactNode {
  return (
    <section className={className}>
      {(title || actions) && (
        <div className="page-head">
          <div>
            {title && <h2>{title}</h2>}
            {description && <div className="muted">{description}</div>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

export function Card(props: Titled): ReactNode {
  return <Section {...props} className="card stack" />;
}

/** Links to sibling pages. The longest address that the location starts with is the current one. */
export function Tabs({ label, tabs }: { label: string; tabs: { href: string; label: ReactNode }[] }): ReactNode {
  const [location] = useLocation();
  const current = tabs
    .filter(({ href }) => `${location}/`.startsWith(`${href}/`))
    .sort((a, b) => b.href.length - a.href.length)[0];
  const strip = useRef<HTMLElement>(null);
  useEffect(() => {
    const tab = strip.current?.querySelector<HTMLElement>("[aria-current]");
    if (tab && strip.current) strip.current.scrollLeft = tab.offsetLeft - strip.current.clientWidth / 2;
  }, [current?.href]);
  return (
    <nav ref={strip} className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.href} href={tab.href} aria-current={tab === current ? "page" : undefined}>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
