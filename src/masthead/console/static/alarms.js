// The bar of alarms, which every page shows, and its sound.
import { $, fill, html } from "./dom.js";

const BEEP_EVERY = 2000;
const [bar, silence, sound] = [$("#alarms"), $("#alarms button"), $("#sound")];
let audio = null; // a browser allows one only after a tap
let [urgent, silenced, beepedAt] = [new Set(), new Set(), 0];

sound.onclick = () => {
  audio?.close();
  audio = audio ? null : new AudioContext();
  sound.ariaPressed = Boolean(audio);
  if (audio) beep();
};
silence.onclick = () => (silenced = urgent);

function beep() {
  const tone = new OscillatorNode(audio, { frequency: 880 });
  tone.connect(new GainNode(audio, { gain: 0.3 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.3);
  beepedAt = Date.now();
}

/** An urgent one sounds until it is silenced, and again if it clears and comes back. */
export function showAlarms(alerts, calm) {
  urgent = new Set(alerts.filter((each) => each.is_urgent).map((each) => `${each.kind} ${each.track} ${each.camera}`));
  silenced = silenced.intersection(urgent);
  silence.hidden = !audio || silenced.size === urgent.size;
  if (!silence.hidden && Date.now() - beepedAt > BEEP_EVERY) beep();
  bar.hidden = sound.hidden = false;
  document.title = urgent.size ? `(${urgent.size}) ALARM · masthead` : "masthead";
  const items = alerts
    .toSorted((a, b) => b.is_urgent - a.is_urgent)
    .map((each) => html("li", { class: each.is_urgent ? "urgent" : "warned", "data-track": each.track }, each.message));
  fill($("ul", bar), items.length ? items : html("li", {}, calm));
}
