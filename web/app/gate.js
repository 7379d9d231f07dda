// A classic script in every page's body, which says so if the browser cannot run that page.
import { isSupported, TOO_OLD } from "./support.js";

if (!isSupported()) {
  const message = document.createElement("p");
  message.setAttribute("role", "alert");
  message.textContent = TOO_OLD;
  (document.querySelector("main") || document.body).appendChild(message);
  document.documentElement.setAttribute("data-engine", "failed");
  document.documentElement.setAttribute("data-work", "idle");
}
