import { loadStyles } from "../lib/dialog.js";
import { showConflicts } from "./articles/conflicts.js";
import { showDisagreements } from "./articles/disagreements.js";
import { showEditor } from "./articles/editor.js";
import { showDeleted } from "./articles/history.js";
import { showList } from "./articles/list.js";
import { showTrial } from "./articles/trial.js";

await loadStyles(new URL("articles/articles.css", import.meta.url));

const VIEWS = {
  new: showEditor,
  edit: showEditor,
  try: showTrial,
  deleted: showDeleted,
  conflicts: showConflicts,
  disagreements: showDisagreements,
};

export default (screen) => (Object.hasOwn(VIEWS, screen.parts[0]) ? VIEWS[screen.parts[0]] : showList)(screen);
