// Moving along a voyage. One frame is asked for at a time, and the last place asked for always gets its own.
import { moveBoat } from "./chart.js";
import { $, api, fill, html, pause, percent } from "./dom.js";
import { clock, span } from "./format.js";
import { decoded, Screen } from "./screen.js";

const [replay, slider, camera, play] = [$("#replay"), $("#timeline input"), $("#camera"), $("#play")];
const screen = new Screen($("#replay .screen"));
let [key, track, wanted, isAsking] = [null, null, null, false];

export function showTimeline(voyage, { findings, alerts, words }, onChoose) {
  slider.max = voyage.seconds;
  const at = (seconds) => percent(seconds / (voyage.seconds || 1));
  const alertMarks = alerts.map(({ began_s, ended_s, is_urgent, message }) =>
    html("i", {
      class: is_urgent ? "urgent" : "warned",
      title: message,
      style: { left: at(began_s), width: at((ended_s ?? voyage.seconds) - began_s) },
      onclick: () => seek(began_s),
    }),
  );
  const findingMarks = findings.map((finding, n) => {
    const own = finding.evidence.find((each) => each.voyage === voyage.key);
    const [title, state] = [`${n + 1} ${words.hazard[finding.hazard]}`, finding.open ? finding.level : "closed"];
    return own && html("button", { class: state, title, style: { left: at(own.seconds) }, onclick: () => onChoose(finding.id) });
  });
  $("#timeline div").replaceChildren(...alertMarks, ...findingMarks.filter(Boolean).reverse());
  if (key === voyage.key) return;
  [key, play.ariaPressed, camera.hidden] = [voyage.key, false, voyage.cameras.length < 2];
  fill(camera, voyage.cameras.map((name) => html("option", { value: name }, name)));
  screen.blank("Loading");
  seek(0);
}

/** `evidence` names a camera, and a track to pick out. */
export async function seek(seconds, evidence) {
  if (evidence) [camera.value, track] = [evidence.camera, evidence.track];
  slider.value = seconds;
  wanted = `voyages/${key}/moment?${new URLSearchParams({ seconds, camera: camera.value })}`;
  if (isAsking) return;
  isAsking = replay.ariaBusy = true;
  try {
    for (let shown; shown !== wanted; ) await show(await api((shown = wanted)));
  } catch (error) {
    screen.blank("No picture", error.message, true);
  } finally {
    isAsking = replay.ariaBusy = false;
  }
}

async function show(moment) {
  const picture = await decoded(moment.picture);
  if (picture) screen.show(picture, moment, track);
  else screen.blank("No picture", moment.no_picture, moment.cameras[camera.value] !== "ok");
  picture?.bitmap.close();
  moveBoat(moment.boat);
  fill($("#clock"), `${span(moment.seconds)} / ${span(+slider.max)}`, moment.time && html("small", {}, clock(moment.time)));
  // The log holds an alert's first words, so they go with their time.
  fill($("#standing"), moment.alerts.map((each) => html("span", {}, `${span(each.began_s)} ${each.message}`)));
}

slider.oninput = camera.onchange = () => seek(slider.valueAsNumber);

let round = 0;
play.onclick = async () => {
  const [own, isPlaying] = [++round, () => own === round && play.ariaPressed === "true" && !$("#voyage").hidden];
  play.ariaPressed = play.ariaPressed !== "true";
  if (isPlaying() && slider.valueAsNumber > slider.max - 0.5) slider.value = 0;
  while (isPlaying() && slider.valueAsNumber < slider.max - 0.01) {
    await Promise.all([seek(slider.valueAsNumber + 1), pause(0.25)]);
  }
  if (own === round) play.ariaPressed = false;
};
