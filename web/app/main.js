// The page: a frame around the four views, and Python starting behind them.
import "../styles/index.css";
import "./frame.css";
import { undoButtons, undoByKeys } from "../controls/history.js";
import { show } from "../controls/html.js";
import { engine } from "../engine/engine.js";
import { offlineTools } from "../offline/tools.js";
import { guardWork, keepingTools } from "./keeping.js";
import { noticesButton } from "./notices.js";
import { shareButton } from "./share.js";
import { showStatus } from "./status.js";
import { isSupported } from "./support.js";
import { themeButton } from "./theme.js";
import { currentStore, startViews } from "./views.js";

const place = (/** @type {string} */ id) =>
  /** @type {HTMLElement} */ (document.getElementById(id));

if (isSupported()) {
  const [theme, offline] = [themeButton(), offlineTools()];
  show(place("tools"), () => [undoButtons(currentStore()), shareButton(), theme]);
  show(place("colophon"), () => [offline(), noticesButton(), keepingTools()]);
  showStatus(place("engine-status"), place("engine-problem"));
  undoByKeys(document, currentStore);
  guardWork();
  engine.start();
  startViews();
}
