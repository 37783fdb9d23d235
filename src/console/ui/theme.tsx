import { SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { stored } from "../api/stored.ts";
import { Button } from "./button.tsx";

const theme = stored<"light" | "dark">("theme");

function apply(): void {
  document.documentElement.dataset.theme = theme.get() ?? "system";
}
apply();
theme.subscribe(apply);

/** Switching back to the system's own choice follows the system again. */
function toggle(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (theme.get() ?? system) === "dark" ? "light" : "dark";
  theme.set(next === system ? undefined : next);
}

export function ThemeButton(): ReactNode {
  return <Button variant="quiet" icon={SunMoon} label="Switch between light and dark" onClick={toggle} />;
}
