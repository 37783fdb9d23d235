import "./styles/index.css";
import "./shell/shell.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { queries } from "./api/index.ts";
import { App } from "./shell/app.tsx";
import { Toasts } from "./ui/toast.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Router base="/console">
      <App />
    </Router>
    <Toasts />
  </QueryClientProvider>,
);
