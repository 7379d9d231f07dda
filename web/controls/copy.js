import { button } from "./parts.js";

const SAID_MS = 1500;

/**
 * It is hidden on plain HTTP, where pages have no clipboard.
 * @param {() => string} text
 */
export function copyButton(text) {
  const copy = button("Copy", async () => {
    const written = navigator.clipboard.writeText(text());
    copy.textContent = await written.then(
      () => "Copied",
      () => "Not allowed here",
    );
    setTimeout(() => copy.replaceChildren("Copy"), SAID_MS);
  });
  copy.hidden = !navigator.clipboard;
  return copy;
}
