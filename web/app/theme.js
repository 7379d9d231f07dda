// Light or dark follows the system, until the user asks for the other.
import { create } from "d3";
import { button } from "../controls/parts.js";

const KEY = "centroidal-theme";
const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function themeButton() {
  remembering(() => apply(localStorage.getItem(KEY)));
  const icon = create("svg").attr("viewBox", "0 0 20 20").attr("aria-hidden", true);
  const halfDisc = "M10 2a8 8 0 1 0 0 16 8 8 0 0 0 0-16zm0 1.5a6.5 6.5 0 0 1 0 13z";
  icon.append("path").attr("d", halfDisc).attr("fill", "currentColor").attr("fill-rule", "evenodd");
  const element = button(icon.node(), toggle, "quiet");
  element.ariaLabel = element.title = "Switch between light and dark";
  return element;
}

function toggle() {
  const next = (root.dataset.theme ?? systemTheme()) === "dark" ? "light" : "dark";
  const choice = next === systemTheme() ? null : next;
  apply(choice);
  remembering(() => (choice ? localStorage.setItem(KEY, choice) : localStorage.removeItem(KEY)));
}

/** @param {string | null} theme */
function apply(theme) {
  if (theme) root.dataset.theme = theme;
  else delete root.dataset.theme;
}

/** @param {() => void} useStorage */
function remembering(useStorage) {
  try {
    useStorage();
  } catch {
    // Storage is forbidden in some frames, where the choice lasts only for the visit.
  }
}
