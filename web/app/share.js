// The link to what is on screen, and the snippets that put it in another page.
import { showDialog } from "../controls/dialog.js";
import { html, withId } from "../controls/html.js";
import { button, copyButton, notice, QUIET } from "../controls/parts.js";
import { isOneFile, siteFolder } from "../engine/assets.js";
import { hashOf, viewInAddress } from "../state/address.js";
import { writeLink } from "../state/links.js";
import { currentStore } from "./views.js";

const ELSEWHERE = "https://example.org/centroidal/";
const FRAME = { width: "100%", frameborder: "0", loading: "lazy" };

export const shareButton = () => button("Share", showShare, QUIET);

async function showShare() {
  const view = viewInAddress();
  const isPrivate = isOneFile || /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const site = isOneFile ? ELSEWHERE : siteFolder.href;
  const link = location.href.split("#")[0] + hashOf(view);
  const settings = view === "learn" && currentStore();
  if (settings) settings.markSaved();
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
 * @param {import("../state/store.js").Store} settings
 */
async function figureSnippets(site, settings) {
  const attributes = (await import("../embed/attributes.js")).attributesFor(settings);
  const script = markup("script", { type: "module", src: `${site}centroidal.js` });
  const demo = markup("centroidal-demo", Object.fromEntries(attributes));
  const src = `${site}embed.html${writeLink("learn", attributes)}`;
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
  return withId(
    (id) => html`<div class="field snippet">
      <label class="field-label" for=${id}>${label}</label>
      <input type="text" id=${id} readonly .value=${value}
        @focus=${(/** @type {any} */ { target }) => target.select()}>
      ${copyButton(value)}
      <p class="field-hint">${hint}</p>
    </div>`,
  );
}
