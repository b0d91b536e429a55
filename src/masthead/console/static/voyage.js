// One voyage, with the findings of its whole waterway.
import { chooseOnChart, showChart } from "./chart.js";
import { $, api, fill, html, request, telling } from "./dom.js";
import { showFindings } from "./findings.js";
import { date } from "./format.js";
import { seek, showTimeline } from "./timeline.js";

const page = { key: null, inspection: null, chosen: null, choose, reload: () => load(true) };

export async function showVoyage(key) {
  $("#voyage").classList.add("loading");
  page.key = encodeURIComponent(key);
  await load(false);
  choose(page.chosen); // it may have been followed from another voyage
}

async function load(keepsView) {
  const { key } = page;
  const inspection = await api(`voyages/${key}`);
  if (key !== page.key) return;
  page.inspection = inspection;
  $("#voyage").classList.remove("loading");
  const { voyages, safety, seen_share, words } = inspection;
  const voyage = voyages.find((each) => each.key === key);
  const seen = seen_share == null ? "" : ` · ${Math.floor(100 * seen_share)}% seen`;
  fill($("#voyage h1"), voyage.mission ?? voyage.name);
  fill($("#safety"), html("span", { class: `chip ${safety}` }, `Risk: ${words.level[safety].toLowerCase()}${seen}`));
  fill($("#sibling"), voyages.map(({ key, began, craft }) => html("option", { value: key }, date(began), craft && ` · ${craft}`)));
  $("#sibling").value = key;
  linkReport();
  showChart(inspection, (id) => choose(id, false), keepsView);
  chooseOnChart(page.chosen, false);
  showTimeline(voyage, inspection, choose);
  showFindings(page);
}

function choose(id, movesChart = true) {
  const finding = page.inspection?.findings.find((each) => each.id === id);
  const evidence = finding?.evidence.find((each) => each.voyage === page.key);
  page.chosen = finding?.id;
  chooseOnChart(page.chosen, movesChart);
  showFindings(page);
  if (evidence) seek(evidence.seconds, evidence);
}

const pathOf = (file) => `voyages/${page.key}/${file}?language=${$("#language").value}`;

function linkReport() {
  $("#report").href = `api/${pathOf("report")}`;
}

// Fetched first, so that a refusal is told on the page and not saved as a file.
const download = (file) =>
  telling(async ({ target }) => {
    target.disabled = true;
    const blob = await request(pathOf(file)).then((answer) => answer.blob()).finally(() => (target.disabled = false));
    const href = URL.createObjectURL(blob);
    html("a", { href, download: `${$("#voyage h1").textContent} ${file}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });

$("#language").onchange = linkReport;
$("#sibling").onchange = ({ target }) => (location.hash = `voyage/${target.value}`);
$("#bundle").onclick = download("report.zip");
$("#labels").onclick = download("labels.zip");
