// The page: a frame around the four views, and Python starting behind them.
import "../styles/index.css";
import "./frame.css";
import { engine } from "../engine/engine.js";
import { offlineTools } from "../offline/tools.js";
import { noticesButton } from "./notices.js";
import { shareButton } from "./share.js";
import { showEngineStatus } from "./status.js";
import { themeButton } from "./theme.js";
import { startViews } from "./views.js";

document.querySelector("#tools")?.append(shareButton(), themeButton());
document.querySelector(".colophon")?.append(...offlineTools(), noticesButton());
showEngineStatus();
engine.start();
startViews();
