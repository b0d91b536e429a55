// The list of voyages by waterway, and the recordings that are being added.
import { openForm } from "./adding.js";
import { $, api, fill, html, telling } from "./dom.js";
import { date, span } from "./format.js";

let [timer, jobs] = [null, []];

export async function showVoyages() {
  clearTimeout(timer);
  if ($("#voyages").hidden) return;
  timer = setTimeout(refresh, 3000);
  const [waterways, listed] = await Promise.all([api("voyages"), api("jobs")]);
  jobs = listed.jobs.filter((job) => job.state !== "draft");
  const edit = (id) => openForm(waterways, listed.limits, refresh, jobs.find((job) => job.id === id));
  $("#add").onclick = () => edit();
  $("#jobs").onclick = ({ target }) => target.dataset.edit && edit(target.dataset.edit);
  fill($("#jobs"), jobs.map(jobCard));
  const [planned, others] = [true, false].map((has) => waterways.filter(([first]) => Boolean(first.mission) === has));
  fill(
    $("#waterways"),
    planned.map((voyages) => waterwayCard(voyages[0].mission, voyages)),
    others.length > 0 && waterwayCard("Without a mission", others.flat()),
    !waterways.length && html("p", { class: "card empty" }, "There is no voyage in this folder yet."),
  );
  if (jobs.some(isBusy)) {
    clearTimeout(timer);
    timer = setTimeout(refresh, 500);
  }
}

const refresh = telling(showVoyages);
const isBusy = (job) => ["waiting", "running"].includes(job.state);

function waterwayCard(title, voyages) {
  const row = ({ key, name, fault, began, craft, seconds, cameras, state }) => {
    if (fault) return html("tr", {}, html("td", { colspan: 5, class: "bad" }, fault), html("td", {}, name));
    const link = html("a", { href: `#voyage/${key}` }, date(began));
    const record = html("span", { class: `chip ${state === "cut short" ? "warned" : ""}` }, state);
    return html("tr", {}, [link, craft ?? "–", span(seconds), cameras.join(", "), record, name].map((cell) => html("td", {}, cell)));
  };
  const headings = ["Began", "Craft", "Duration", "Cameras", "Record", "Folder"].map((each) => html("th", {}, each));
  return html(
    "section",
    { class: "card" },
    html("header", {}, html("h2", {}, title)),
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, voyages.map(row))),
  );
}

// Each job's parts are filled in place, so that its progress does not take a button from under a finger.
function jobCard(job, number) {
  const { id, state, share, fault, files, voyage } = job;
  const discard = telling(async () => {
    await api(`jobs/${id}`, { method: "DELETE" });
    await showVoyages();
  });
  const old = $("#jobs").children[number];
  const card = old?.dataset.job === id ? old : html("div", { class: "card job row", "data-job": id });
  const words = { waiting: "Waiting", running: share == null ? "Running" : `${Math.floor(100 * share)}%`, done: "Done" };
  fill(
    card,
    html("b", {}, files.video),
    state === "running" && html("progress", { value: share }),
    html("span", { class: fault ? "bad" : "" }, fault ?? words[state]),
    state === "failed" && html("button", { "data-edit": id }, "Change and retry"),
    state === "done" && html("a", { class: "button primary", href: `#voyage/${voyage}` }, "Open"),
    html("button", { onclick: discard }, isBusy(job) ? "Cancel" : state === "done" ? "Hide" : "Discard"),
  );
  return card;
}
