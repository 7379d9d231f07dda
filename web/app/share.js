// The link to what is on screen, and the snippets that put it in another page.
import { copyButton } from "../controls/copy.js";
import { showDialog } from "../controls/dialog.js";
import { textField } from "../controls/fields.js";
import { button, notice } from "../controls/parts.js";
import { isOneFile, siteFolder } from "../engine/assets.js";
import { hashOf, readAddress, settingsOf } from "../state/address.js";

const ELSEWHERE = "https://example.org/centroidal/";
const FRAME = { width: "100%", frameborder: "0", loading: "lazy" };

export const shareButton = () => button("Share", showShare, "quiet");

async function showShare() {
  const { view } = readAddress();
  const isPrivate = isOneFile || /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const site = isOneFile ? ELSEWHERE : siteFolder.href;
  const link = location.href.split("#")[0] + hashOf(view);
  const settings = view === "learn" && settingsOf(view);
  const advice = `This copy is on your own machine. For others to open these, put the site on a web host, and use its address in place of ${site}`;
  const carried = settings
    ? "It holds every setting, and any points you painted."
    : "It holds the settings, but none of your data.";
  showDialog(
    "Share",
    isPrivate && notice("note", advice),
    snippet("Link", carried, link),
    settings ? await figureSnippets(site, settings) : viewSnippet(site + hashOf(view)),
  );
}

/**
 * @param {string} site
 * @param {import("../state/settings.js").Settings} settings
 */
async function figureSnippets(site, settings) {
  const attributes = (await import("../embed/attributes.js")).attributesFor(settings);
  const script = markup("script", { type: "module", src: `${site}centroidal.js` });
  const demo = markup("centroidal-demo", Object.fromEntries(attributes));
  const src = `${site}embed.html${hashOf("learn", attributes)}`;
  const frame = markup("iframe", { src, title: "A live k-means figure", height: "640", ...FRAME });
  return [
    snippet("Element", "A live figure in your own page. Several share one script.", script + demo),
    snippet("Iframe", "The same figure, for sites that allow no scripts.", frame),
  ];
}

/** @param {string} src */
function viewSnippet(src) {
  const frame = markup("iframe", { src, title: "Centroidal", height: "900", ...FRAME });
  return snippet("Iframe", "This whole view in your own page, for readers' own files.", frame);
}

/**
 * The browser does the escaping, on an element that is never attached.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function markup(tag, attributes) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element.outerHTML;
}

/**
 * @param {string} label
 * @param {string} hint
 * @param {string} value
 */
function snippet(label, hint, value) {
  const { element, input } = textField({ label, hint, value, onChange() {} });
  input.readOnly = true;
  input.addEventListener("focus", () => input.select());
  input.after(copyButton(() => value));
  element.classList.add("snippet");
  return element;
}
