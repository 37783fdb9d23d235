import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const ICONS = { accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof ICONS;
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "accent", title, action, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="notice-text">
        {title && <strong className="notice-title">{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  );
}
