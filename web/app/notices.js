import { showDialog } from "../controls/dialog.js";
import { html } from "../controls/html.js";
import { errorNotice } from "../controls/job.js";
import { button, QUIET } from "../controls/parts.js";
import { loadAsset } from "../engine/assets.js";

const TITLE = "Licences and credits";

export const noticesButton = () => button(TITLE, showNotices, QUIET);

async function showNotices() {
  const content = await loadAsset("notices.txt")
    .then(async (asset) => html`<pre class="notices" tabindex="0">${await asset.text()}</pre>`)
    .catch(errorNotice);
  showDialog(TITLE, content);
}
