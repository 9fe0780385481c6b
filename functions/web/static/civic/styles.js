import { loadStyles } from "../lib/dialog.js";

await loadStyles(new URL("civic.css", import.meta.url));
