// What several screens are made of.
import { button, element } from "shared/dom.js";
import { drawFigure, drawFigures } from "shared/figures.js";
import { download } from "./files.js";
import { guarded } from "./messages.js";
import { on, open } from "./project.js";
import { Refusal } from "./server.js";

export const heading = (text) => element("h2", {}, text);
export const note = (text) => element("p", { className: "note" }, text);
export const controls = (...children) => element("div", { className: "controls" }, ...children);
export const downloadButton = (text, file) => button(text, guarded(() => download(file)));

export function table(headings, rows) {
  const cells = (tag, row) => element("tr", {}, row.map((cell) => element(tag, {}, cell)));
  const parts = [element("thead", {}, cells("th", headings)), element("tbody", {}, rows.map((row) => cells("td", row)))];
  return element("div", { className: "scroll" }, element("table", {}, parts));
}

let plotly = null; // it is large, so it loads when the first figure needs it

function plotlyLoaded() {
  plotly ??= new Promise((onload, onerror) => {
    document.head.append(element("script", { src: "plotly.js", onload, onerror }));
  }).catch(() => {
    plotly = null;
    throw new Refusal("The app has stopped, so the figure was not drawn. Start it again.", 0);
  });
  return plotly;
}

export async function showFigure(box, figure) {
  await plotlyLoaded();
  await drawFigure(box, figure);
}

/** HTML from the server, which has escaped users' text in it. Its figures are drawn once it is in view. */
export function showHtml(box, html) {
  for (const figure of box.querySelectorAll(".js-plotly-plot")) Plotly.purge(figure);
  box.innerHTML = html;
  if (box.querySelector(".figure")) whenShown(box, () => plotlyLoaded().then(() => drawFigures(box)));
}

const waiting = new Map();

/** Do something to a box now, or else when its screen is next shown. Only the latest is kept. */
export function whenShown(box, action) {
  waiting.set(box, action);
  catchUp();
}

export function catchUp() {
  for (const [box, action] of waiting) {
    if (box.isConnected && !box.closest("#screens > [hidden]")) {
      waiting.delete(box);
      guarded(action)();
    }
  }
}

/** A box that always holds one part of the assessment, or else says why there is none. */
export function part(name, otherwise = "") {
  const box = element("div", { className: "rated", "data-part": name });
  on("parts", () => {
    showHtml(box, open.assessment?.parts[name] ?? "");
    if (open.assessment && otherwise && !box.children.length) box.append(note(otherwise));
  });
  return box;
}
