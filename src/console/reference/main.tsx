import "../styles/index.css";
import { createRoot } from "react-dom/client";

createRoot(document.getElementById("root") as HTMLElement).render(<a href="/openapi.json">openapi.json</a>);
