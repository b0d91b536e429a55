// The list of findings. The chosen one opens, with its picture and the inspector's verdict.
import { $, api, html, telling } from "./dom.js";
import { date, metres, place } from "./format.js";

const [list, filter] = [$("#findings ul"), $("#findings select")];

/** `page` has the voyage's `key`, its `inspection`, the `chosen` finding, `choose` and `reload`. */
export function showFindings(page) {
  const { findings, words, gaps } = page.inspection;
  const shows = {
    all: () => true,
    unreviewed: (finding) => !finding.review,
    here: (finding) => finding.evidence.some((each) => each.voyage === page.key),
  }[filter.value];
  const items = findings.flatMap((finding, n) => (shows(finding) || finding.id === page.chosen ? item(finding, n + 1, page) : []));
  const unchecked = Object.entries(gaps).map(([hazard, gap]) => html("small", {}, `${words.hazard[hazard]}: ${words.gap[gap]}.`));
  list.replaceChildren(...items);
  if (!findings.length) list.append(html("li", { class: "empty" }, words.findings.none));
  if (unchecked.length) list.append(html("li", { class: "gaps" }, html("b", {}, words.summary.gaps), unchecked));
  $("#findings h2").textContent = `${findings.filter((each) => each.review).length} of ${findings.length} reviewed`;
  $(".chosen", list)?.scrollIntoView({ block: "nearest" });
  filter.onchange = () => showFindings(page);
}

function item(finding, number, page) {
  const [{ words }, isChosen] = [page.inspection, finding.id === page.chosen];
  const about = [words.level[finding.level], finding.name, words.change[finding.change]].filter(Boolean).join(" · ");
  return html(
    "li",
    { class: `${finding.open ? finding.level : "closed"} ${isChosen ? "chosen" : ""}`, "data-id": finding.id },
    html(
      "button",
      { "aria-expanded": isChosen, onclick: () => page.choose(isChosen ? null : finding.id) },
      html("b", {}, number),
      html("span", {}, words.hazard[finding.hazard], html("small", {}, about)),
      finding.review && html("span", { class: `chip ${finding.open ? "ok" : ""}` }, words.verdict[finding.review]),
    ),
    isChosen && details(finding, page),
  );
}

function details(finding, { key, inspection: { words }, reload }) {
  const path = (what) => `voyages/${key}/${what}?finding=${encodeURIComponent(finding.id)}`;
  const fault = html("p", { class: "fault", role: "alert", hidden: "" });
  const note = html("textarea", { rows: 1, maxlength: 2000, placeholder: "Note, saved with a verdict", "aria-label": "Note" }, finding.note);
  let noted; // a verdict waits for the note that was being saved
  const judge = telling(async (verdict, hazard) => {
    const body = verdict && { verdict, hazard, note: note.value };
    list.ariaBusy = true;
    try {
      await noted;
      await api(path("review"), { method: verdict ? "POST" : "DELETE", body });
      await reload();
    } finally {
      list.ariaBusy = false;
    }
  }, fault);
  const button = (verdict, name) =>
    html("button", { "aria-pressed": finding.review === verdict, onclick: () => judge(verdict) }, name);
  const [isCorrected, isMissing] = [finding.review === "corrected", finding.hazard === "mark-missing"];
  note.onchange = () => {
    if (!finding.review) return;
    finding.note = note.value;
    const body = { verdict: finding.review, hazard: isCorrected ? finding.hazard : null, note: note.value };
    noted = telling(() => api(path("review"), { method: "POST", body }), fault)();
  };
  const hazards = Object.entries(words.hazard).filter(([hazard]) => hazard !== finding.hazard || isCorrected);
  const where = finding.lat == null ? "Place not known" : place(finding) + (finding.doubt_m ? ` ± ${metres(finding.doubt_m)}` : "");
  const isElsewhere = finding.evidence.every((each) => each.voyage !== key);
  return html(
    "div",
    { class: "details" },
    html("img", { src: `api/${path("picture")}`, alt: words.findings.no_picture }),
    html(
      "small",
      {},
      where,
      " ",
      isElsewhere && html("a", { href: `#voyage/${finding.evidence[0].voyage}` }, `Seen on ${date(finding.time)}`),
    ),
    note,
    html(
      "div",
      { class: "row" },
      !isCorrected && button("confirmed", "Confirm"),
      button("dismissed", isMissing ? "It is there" : "No hazard"),
      !isMissing && button("nothing", "Nothing there"),
      html(
        "select",
        { "aria-label": "Correct to", onchange: ({ target }) => judge("corrected", target.value) },
        html("option", { value: "", hidden: "" }, "Correct to…"),
        hazards.map(([hazard, name]) => html("option", { value: hazard }, name)),
      ),
      finding.review && html("button", { onclick: () => judge(null) }, "Take back"),
    ),
    fault,
  );
}
