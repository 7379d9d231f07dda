// Light or dark follows the system, until the user asks for the other.
import { hasThemes } from "../charts/colors.js";
import { button, icon } from "../controls/parts.js";
import { preference, setPreference } from "../state/preferences.js";

const KEY = "centroidal-theme";
const LABEL = "Switch between light and dark";
const HALF_DISC = "M10 2a8 8 0 1 0 0 16 8 8 0 0 0 0-16zm0 1.5a6.5 6.5 0 0 1 0 13z";
const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function themeButton() {
  if (!hasThemes) return;
  apply(preference(KEY));
  return button(icon(HALF_DISC), toggle, { look: "quiet", label: LABEL, title: LABEL });
}

function toggle() {
  const next = (root.dataset.theme ?? systemTheme()) === "dark" ? "light" : "dark";
  const choice = next === systemTheme() ? null : next;
  apply(choice);
  setPreference(KEY, choice);
}

/** @param {string | null} theme */
function apply(theme) {
  if (theme) root.dataset.theme = theme;
  else delete root.dataset.theme;
}
