// The report's chart, with the boat on it.
import "./report/chart.js";
import { $, fill, html, svg } from "./dom.js";

// The only markup that is parsed: the server's own, from templates that escape every name.
const parsed = (markup) => new DOMParser().parseFromString(markup, "text/html").body.firstChild;

const boat = svg("path", { class: "boat", d: "M0-10Q6-2 5 8H-5Q-6-2 0-10" });
let [chart, place] = [null, null];

/** With `keepsView`, it goes on looking where it did. */
export function showChart({ chart: markup, legend, words }, onChoose, keepsView) {
  const view = keepsView && !chart?.isHome && chart?.view;
  if (!markup) {
    chart = null;
    return fill($("#map"), html("p", { class: "empty" }, "There is no chart, because no position was recorded."));
  }
  const drawing = parsed(markup);
  const button = (sign, name, onclick) => html("button", { "aria-label": words.chart[name], onclick }, sign);
  $("#map").replaceChildren(
    drawing,
    html("details", {}, html("summary", {}, "Legend"), parsed(legend)),
    html(
      "div",
      { class: "row" },
      button("+", "zoom_in", () => chart.zoom(2)),
      button("−", "zoom_out", () => chart.zoom(0.5)),
      button("All", "fit", () => chart.fit()),
    ),
  );
  drawing.append(boat);
  drawing.onclick = ({ target }) => {
    const id = target.closest("[data-finding]")?.dataset.finding;
    if (id) onChoose(id);
  };
  chart = new MastheadChart(drawing, { wheel: true });
  new MutationObserver(() => moveBoat(place)).observe(drawing, { attributeFilter: ["viewBox"] });
  if (view) chart.look(...view);
  moveBoat(keepsView ? place : null);
}

export const chooseOnChart = (id, goes) => chart?.choose(id, goes);

export function moveBoat(to) {
  place = to;
  boat.style.display = chart && to ? "" : "none";
  boat.classList.toggle("adrift", to?.turn_deg == null);
  if (chart && to) boat.setAttribute("transform", `translate(${to.x} ${to.y})scale(${chart.view[2]})rotate(${to.turn_deg ?? 0})`);
}
