// embed.html, the iframe form: one element, whose attributes come from the address.
import { el, fill } from "../controls/element.js";
import { readAddress } from "../state/address.js";
import { LINKABLE } from "./attributes.js";
import { defineElement } from "./element.js";

function show() {
  const pairs = [...readAddress().query].filter(([name]) => LINKABLE.includes(name));
  const demo = document.createElement("centroidal-demo");
  for (const [name, value] of pairs) demo.setAttribute(name, value);
  demo.addEventListener("result", fitFrame);
  fill(document.body, el("main", null, demo));
}

function fitFrame() {
  const demo = document.querySelector("centroidal-demo");
  const stage = demo?.shadowRoot?.querySelector(".stage-plot");
  if (!demo || !stage) return;
  const beside = demo.getBoundingClientRect().height - stage.getBoundingClientRect().height;
  document.body.style.setProperty("--beside-stage", `${Math.ceil(beside)}px`);
}

defineElement();
show();
addEventListener("hashchange", show);
addEventListener("resize", fitFrame);
