// The page's half of test_other_browsers.py: the main path through each view, in a frame.
const frame = document.querySelector("iframe");
const app = () => frame.contentWindow;
const shown = (selector) => app().document.querySelectorAll(`.view:not([hidden]) ${selector}`);
const found = { errors: [] };
let step = "start";

async function until(find) {
  const deadline = performance.now() + 100_000;
  while (!find()) {
    if (performance.now() > deadline)
      throw new Error(`Gave up on ${find}: ${shown("[role=alert]")[0]?.textContent}`);
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
  return find();
}

const idle = () => until(() => app().document.documentElement?.dataset.work === "idle");
const buttons = () =>
  [...app().document.querySelectorAll("button")].filter((each) => each.offsetParent);
const press = (name) =>
  buttons()
    .find((each) => [each.textContent, each.title.split(" (")[0]].includes(name))
    .click();
const colours = (markers) => new Set([...markers].map((each) => getComputedStyle(each).color)).size;

async function setK(k) {
  const [input] = shown("[name=k]");
  input.value = k;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type));
  await idle();
}

async function visit(view) {
  step = view;
  app().location.hash = view;
  await until(() => app().document.querySelector(`.view[data-view=${view}]:not([hidden])`));
  await idle();
}

async function drop(name) {
  const blob = await (await fetch(name)).blob();
  const dataTransfer = new (app().DataTransfer)();
  dataTransfer.items.add(new (app().File)([blob], name, { type: blob.type }));
  const event = new (app().DragEvent)("drop", { dataTransfer, bubbles: true, cancelable: true });
  shown(".file-drop")[0].dispatchEvent(event);
  await idle();
}

/** The text of the file that a button would save. */
async function saved(name) {
  let address;
  app().HTMLAnchorElement.prototype.click = function () {
    address = this.href;
  };
  press(name);
  return (await fetch(await until(() => address))).text();
}

async function journey() {
  await until(() => app().document.documentElement?.dataset.engine === "ready");
  app().addEventListener("error", ({ message }) => found.errors.push(message));
  app().addEventListener("unhandledrejection", ({ reason }) => found.errors.push(`${reason}`));
  app().console.error = (error) => found.errors.push(`${error}`);

  const { fit } = await import("../centroidal.js");
  const points = Float32Array.from(await (await fetch("points.json")).json());
  const { labels, inertia } = await fit(points, { n_features: 7, n_clusters: 9 });
  Object.assign(found, { labels: [...labels], inertia });

  const demo = document.querySelector("centroidal-demo");
  demo.seek(1000);
  await setK(7);
  const learn = colours(shown(".learn-figure .stage-center"));
  press("Undo");
  await idle();
  const element = colours(demo.shadowRoot.querySelectorAll(".stage-center"));
  found.colours = { learn, undone: colours(shown(".learn-figure .stage-center")), element };

  app().document.querySelector(".keeping input").click();
  for (const [view, name, k, button] of [
    ["image", "image.png", 8, "Palette as CSS"],
    ["depots", "depots.csv", 3, "Rows as CSV"],
    ["table", "table.csv", 3, "Rows as CSV"],
  ]) {
    await visit(view);
    await drop(name);
    await setK(k);
    found[name] = await saved(button);
  }

  step = "reload";
  await until(() => app().location.hash.includes("k=3"));
  await new Promise((resolve) => {
    frame.onload = resolve;
    app().location.reload();
  });
  await idle();
  found.kept = await saved("Rows as CSV");
}

await journey().catch((error) => {
  found.failure = `${step}: ${error} ${error.stack}`;
});
await fetch("report", { method: "POST", body: JSON.stringify(found) });
