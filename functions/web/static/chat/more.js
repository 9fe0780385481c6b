// What every module that is loaded on demand shares.
import { loadStyles } from "../lib/dialog.js";

export { field, openDialog, openForm } from "../lib/dialog.js";

await loadStyles(new URL("more.css", import.meta.url));
