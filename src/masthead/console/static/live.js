// The lookout's page. It asks for news only once it has the last, so a slow link never builds a queue.
import { showAlarms } from "./alarms.js";
import { $, api, fill, html, pause } from "./dom.js";
import { clock, degrees, knots, place, span } from "./format.js";
import { Plot } from "./plot.js";
import { decoded, Screen } from "./screen.js";
import { showTracks } from "./tracks.js";

const PANORAMA = -1;
const STALE = 2500; // ms, after which neither news nor a picture is shown
const STATES = {
  starting: ["Starting", "The lookout is starting, and sees nothing yet."],
  stalled: ["Stalled", "The lookout has stalled. Nothing is being watched."],
  failed: ["Failed", "The lookout has failed. Nothing is being watched."],
  ended: ["Ended", "The voyage has ended. Nothing is being watched."],
  lost: ["No connection", "The connection to the lookout is lost. Nothing here is known."],
};

const [page, screen, plot] = [$("#live"), new Screen($("#sight .screen")), new Plot($(".plot"))];
let [news, heardAt, picture, view, chosen] = [null, 0, null, PANORAMA, null];

/** Gives whether the console has a lookout. */
export async function startLive() {
  [news, heardAt] = [await api("live"), Date.now()];
  if (news.state === "none") return false;
  view = news.rig.cameras.length > 1 ? PANORAMA : 0;
  setInterval(show, 500);
  document.onvisibilitychange = show;
  listen();
  return true;
}

async function listen() {
  for (;;) {
    const [askedAt, asked] = [Date.now(), page.hidden || document.hidden ? null : view];
    const query = asked == null ? "" : `?view=${asked}&had=${picture?.stamp ?? 0}`;
    try {
      const answer = await api(`live${query}`, { signal: AbortSignal.timeout(STALE) });
      if (!answer.rig) location.reload(); // it has been started again, with no source
      const fresh = await decoded(answer.picture);
      [news, heardAt] = [answer, askedAt];
      if (fresh && asked === view) {
        picture?.bitmap.close();
        picture = { ...fresh, at: askedAt - 1000 * fresh.age_s };
      }
      show();
    } catch {
      await pause(0.5);
    }
  }
}

export function show() {
  const isFresh = (at) => Math.abs(Date.now() - at) < STALE;
  const { rig, state, moment, cause } = isFresh(heardAt) ? news : { rig: news.rig, state: "lost" };
  const [title, words] = STATES[state] ?? [rig.is_live ? "Live" : "Playback"];
  const isBad = state !== "starting" && (state !== "ended" || rig.is_live);
  const message = [words, cause && `Cause: ${cause}`].filter(Boolean).join(" ");
  Object.assign($("#state"), { hidden: false, className: `chip ${moment ? "ok" : isBad ? "bad" : ""}` });
  fill($("#state"), title);
  showAlarms(moment?.alerts ?? [{ kind: state, message, is_urgent: isBad }], "No alarms");
  showOwn(moment);
  if (page.hidden) return;

  const camera = rig.cameras[view]?.name;
  if (!moment) screen.blank(title, message, isBad);
  else if (moment.cameras[camera] === "blind") screen.blank(`${camera}: blind`, "This camera gives no picture.", true);
  else if (picture && isFresh(picture.at)) screen.show(picture, moment, chosen);
  else screen.blank("Waiting for a picture");
  page.classList.toggle("panorama", view === PANORAMA);
  showViews(rig, moment);
  fill($("#radar h2"), rig.is_ashore ? "North up" : "Head up");
  $("#auto").ariaPressed = plot.isAuto;
  plot.show(rig, moment, chosen);
  showTracks($("#tracks"), rig, moment, chosen);
}

function showViews(rig, moment) {
  const button = (number, ...children) =>
    html("button", { "aria-pressed": number === view, onclick: () => ([view, picture] = [number, null]) }, children);
  const cameras = rig.cameras.map(({ name }, number) => {
    const health = moment?.cameras[name] ?? "unknown";
    return button(number, name, html("span", { class: `chip ${health === "ok" ? "ok" : "bad"}` }, health));
  });
  fill($("#views"), cameras.length > 1 && button(PANORAMA, "Panorama"), cameras);
}

function showOwn(moment) {
  const own = moment?.own ?? {};
  const figures = {
    Heading: degrees(own.heading_deg),
    Speed: knots(own.speed_m_s),
    Position: place(own),
    Time: moment?.time ? clock(moment.time) : span(moment?.seconds),
    ...(moment?.pod && { Pod: [moment.pod.state, moment.pod.name ?? moment.pod.subject].join(" ") }),
  };
  $("#own").hidden = page.hidden;
  fill($("#own"), Object.entries(figures).map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

// On pointerdown, since a track's element is replaced too often for a click to land.
document.addEventListener("pointerdown", ({ target }) => {
  const track = Number(target.closest("#live [data-track], #alarms [data-track]")?.dataset.track);
  if (track) chosen = track === chosen ? null : track;
});
$("#nearer").onclick = () => plot.zoom(-1);
$("#farther").onclick = () => plot.zoom(1);
$("#auto").onclick = () => (plot.isAuto = !plot.isAuto);
page.onclick = show;
