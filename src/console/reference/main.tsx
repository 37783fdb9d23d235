import "../styles/index.css";
import "./reference.css";
import { createRoot } from "react-dom/client";
import { Toasts } from "../ui/toast.tsx";
import { App } from "./app.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(
  <>
    <App />
    <Toasts />
  </>,
);
