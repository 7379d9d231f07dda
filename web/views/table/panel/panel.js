// The controls beside the stage. Any change starts a new run.
import { el } from "../../../controls/element.js";
import { checkbox, select } from "../../../controls/fields.js";
import { button, columns, folded, stack } from "../../../controls/parts.js";
import { settingControl } from "../../../controls/setting.js";
import { linkedSettings } from "../../../state/address.js";
import { optionsOf } from "../../../state/options.js";
import { createColumnChoices } from "./columns.js";
import { createMethodChoices, METHOD_SETTINGS } from "./method.js";
import { createRecipeChoices } from "./recipe.js";

const K_SETTINGS = ["k", "k_min", "k_max"];
const PREPARING_SETTINGS = ["scale", "blanks", "pca"];
const SCALINGS = {
  auto: "Automatic",
  standard: "Standard",
  minmax: "Min-max",
  robust: "Robust",
  none: "None",
};

/** @param {() => void} onChange */
export function createPanel(onChange) {
  const names = [...K_SETTINGS, ...PREPARING_SETTINGS, "method", ...METHOD_SETTINGS];
  const settings = linkedSettings("table", optionsOf("table.segment", names));
  const [recipe, picks] = [createRecipeChoices(changed), createColumnChoices(changed)];
  const method = createMethodChoices(settings);
  settings.subscribe(changed);

  const kField = settingControl(settings, "k", {
    label: "Segments (k)",
    placeholder: "Recommended",
  });
  const recommend = button("Recommend", () => settings.set({ k: null }));
  const kRow = el("div", { class: "k-row" }, kField, recommend);
  const range = folded(
    "Range of k",
    columns(
      settingControl(settings, "k_min"),
      settingControl(settings, "k_max", { placeholder: "10 or more" }),
    ),
  );
  const perColumn = stack(picks.weighting, picks.treatment);
  const preparing = folded(
    "Preparing",
    columns(
      settingControl(settings, "scale", { labels: SCALINGS }),
      settingControl(settings, "blanks", {
        as: select,
        labels: { fill: "Fill with averages", skip: "Skip the row" },
      }),
      settingControl(settings, "pca", { placeholder: "Off" }),
    ),
    perColumn,
  );
  const methods = folded("Method", method.elements);
  const embeddings = checkbox({
    label: "These are embeddings: compare directions (cosine)",
    value: false,
    onChange: (isOn) => settings.set({ metric: isOn ? "cosine" : null }),
  });
  const isTopics = () => recipe.current() === "topics";

  function arrange() {
    kRow.hidden = range.hidden = !(isTopics() || method.needsK());
    embeddings.set(method.values().metric === "cosine");
    recommend.disabled = settings.values.k === null;
    preparing.hidden = methods.hidden = isTopics();
    picks.element.hidden = perColumn.hidden = recipe.current() !== "rows";
  }

  function changed() {
    arrange();
    onChange();
  }

  /** @param {string[]} wanted */
  const among = (wanted) => Object.fromEntries(wanted.map((name) => [name, settings.values[name]]));

  return {
    settings,
    main: [recipe.element, kRow, embeddings.element, picks.element],
    rare: [preparing, methods, range],

    /**
     * @param {import("../result.js").Survey} survey
     * @param {string} [firstRecipe] in place of the survey's
     */
    offer(survey, firstRecipe) {
      recipe.offer({ ...survey, recipe: firstRecipe ?? survey.recipe });
      picks.offer(survey.columns);
      embeddings.element.hidden = !survey.is_array;
      method.offer(survey.methods);
      arrange();
    },

    /** Choices of columns belong to one file. */
    forget() {
      recipe.forget();
      picks.forget();
    },

    /** @param {import("../result.js").Result} result */
    show({ logged, choice }) {
      if (recipe.current() === "rows") picks.showLogged(logged);
      const placeholder = choice ? `${choice.k} (recommended)` : "Recommended";
      kField.querySelector("input")?.setAttribute("placeholder", placeholder);
    },

    /** The options of `table.segment` that are in sight. */
    values: () => ({
      ...recipe.values(),
      ...(!kRow.hidden && among(K_SETTINGS)),
      ...(isTopics()
        ? among(["random_state"])
        : { ...among(PREPARING_SETTINGS), ...method.values() }),
      ...(recipe.current() === "rows" && picks.values()),
    }),
  };
}
