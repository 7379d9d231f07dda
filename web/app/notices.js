import { showDialog } from "../controls/dialog.js";
import { el } from "../controls/element.js";
import { errorNotice } from "../controls/job.js";
import { button } from "../controls/parts.js";
import { loadAsset } from "../engine/assets.js";

const TITLE = "Licences and credits";

export const noticesButton = () => button(TITLE, showNotices, "quiet");

async function showNotices() {
  const content = await loadAsset("notices.txt")
    .then(async (asset) => el("pre", { class: "notices", tabindex: 0 }, await asset.text()))
    .catch(errorNotice);
  showDialog(TITLE, content);
}
