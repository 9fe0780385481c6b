import { button, fill, h } from "../../lib/dom.js";
import { action } from "../ui.js";
import { logoAddress, save, saveLogo, saved, settingsForm, shadesOf } from "./saved.js";

const SWATCHES = {
  Teal: "#0b6b62",
  Green: "#2e7d32",
  Blue: "#1560bd",
  Indigo: "#4338ca",
  Purple: "#7b2fa8",
  Pink: "#c2185b",
  Red: "#a31621",
  Orange: "#c2500a",
  Brown: "#795548",
  Slate: "#40505c",
};
const UPLOAD_SIDE = 768;

export async function lookPart(step) {
  const logos = [];
  const logo = (side) => (logos[logos.length] = h("img", { alt: "", width: side, height: side }));
  const samples = ["light", "dark"].map((theme) =>
    h(
      `.sample.${theme}`,
      h(".sample-top", logo(28), h("strong", saved.name)),
      h("p.sample-asked", "When are you open?"),
      h("p.sample-source", "Opening hours"),
    ),
  );

  const problem = h("p.problem", { role: "alert" });
  const picker = h("input", { type: "file", accept: "image/*", hidden: true, onchange: picked });
  const choose = button("", "", () => picker.click());
  const remove = action(".quiet", "Remove", () => save({ logo: null }).finally(drawLogo));
  function drawLogo() {
    for (const each of logos) each.src = logoAddress();
    fill(choose, saved.logo ? "Change" : "Choose a logo");
    remove.hidden = !saved.logo;
  }
  async function picked() {
    const [file] = picker.files;
    picker.value = problem.textContent = "";
    fill(choose, "Uploading…");
    try {
      await saveLogo(await asPng(file));
    } catch (error) {
      problem.textContent = error.message;
    }
    drawLogo();
  }

  const code = h("input", {
    name: "colour",
    "aria-label": "Colour code",
    required: true,
    pattern: "#?[0-9a-fA-F]{6}",
    title: "Six digits or letters, like #1560bd",
    autocapitalize: "none",
    autocomplete: "off",
    oninput: () => code.validity.valid && pick(typed(), code),
  });
  const typed = () => `#${code.value.replace("#", "")}`;
  const wheel = h("input", { type: "color", "aria-label": "Any colour", oninput: () => pick(wheel.value) });
  const swatches = Object.entries(SWATCHES).map(([name, value]) =>
    h("button.swatch", { type: "button", "aria-label": name, value, onclick: () => pick(value) }),
  );
  for (const swatch of swatches) swatch.style.background = swatch.value;

  let wanted, asking;
  function pick(colour, from) {
    wanted = wheel.value = colour;
    if (from !== code) code.value = colour;
    for (const swatch of swatches) swatch.ariaPressed = swatch.value === colour;
    // Dragging gives many colours a second. A failure leaves the last preview, and saving will report it.
    return (asking ??= preview().catch(() => {}).finally(() => (asking = null)));
  }
  async function preview() {
    for (let shown; shown !== wanted; ) {
      const { light, dark } = await shadesOf((shown = wanted));
      for (const [index, shades] of [light, dark].entries()) {
        for (const [name, value] of Object.entries(shades)) samples[index].style.setProperty(`--${name.replace("_", "-")}`, value);
      }
    }
  }

  const content = [
    h(".samples", { role: "img", "aria-label": "The chat in the light and the dark theme" }, samples),
    h(".card", h(".toolbar", logo(56), choose, remove, picker), problem),
    h(
      ".card",
      h(".swatches", { role: "group", "aria-label": "Colour" }, swatches),
      h(".own-colour", wheel, code),
      h("p.small", "Any colour will do. It is made darker or lighter where it would be hard to read."),
    ),
  ];
  drawLogo();
  await pick(saved.colour);
  return settingsForm(content, { ...step, done: () => (drawLogo(), step.done()) }, () => ({ colour: typed() }));
}

/** Any picture that the browser can draw, SVG included. Drawing runs no script, and only pixels are sent. */
async function asPng(file) {
  const picture = h("img", { src: URL.createObjectURL(file) });
  try {
    await picture.decode();
    const scale = UPLOAD_SIDE / Math.max(picture.width, picture.height);
    const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
    const canvas = h("canvas", { width, height });
    Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(picture, 0, 0, width, height);
    return await new Promise((resolve) => canvas.toBlob(resolve));
  } catch {
    throw new Error("This file is not a picture that can be read. Try a PNG, JPEG or SVG.");
  } finally {
    URL.revokeObjectURL(picture.src);
  }
}
