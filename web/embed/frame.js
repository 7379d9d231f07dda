// embed.html, the iframe form: one element, whose attributes come from the address.
import { isSupported } from "../app/support.js";
import { readLink } from "../state/links.js";
import { LINKABLE } from "./attributes.js";
import { defineElement } from "./element.js";

function show() {
  const { pairs, problem } = readLink(location.hash);
  const main = document.createElement("main");
  const shown = main.appendChild(document.createElement(problem ? "p" : "centroidal-demo"));
  if (problem) {
    shown.textContent = problem;
    shown.setAttribute("role", "alert");
  }
  for (const [name, value] of pairs) if (LINKABLE.includes(name)) shown.setAttribute(name, value);
  shown.addEventListener("result", fitFrame);
  document.body.replaceChildren(main);
}

function fitFrame() {
  const demo = document.querySelector("centroidal-demo");
  const stage = demo?.shadowRoot?.querySelector(".stage-plot");
  if (!demo || !stage) return;
  const beside = demo.getBoundingClientRect().height - stage.getBoundingClientRect().height;
  document.body.style.setProperty("--beside-stage", `${Math.ceil(beside)}px`);
}

if (isSupported()) {
  defineElement();
  show();
  addEventListener("hashchange", show);
  addEventListener("resize", fitFrame);
}
