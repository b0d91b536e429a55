// A picture with its tracks over it, live or from a voyage.
import { fill, html, percent } from "./dom.js";
import { metres } from "./format.js";

export const decoded = async (picture) =>
  picture && {
    ...picture,
    bitmap: await createImageBitmap(new Blob([Uint8Array.from(atob(picture.jpeg), (c) => c.charCodeAt(0))])),
  };

/** The classes by which a track looks the same in the picture, the plot and the list. */
export function markOf(track, moment, chosen) {
  const alerts = moment.alerts.filter((alert) => alert.track === track.id);
  const level = alerts.some((alert) => alert.is_urgent) ? "urgent" : alerts.length && "warned";
  return ["track", level, !track.box && "predicted", track.id === chosen && "chosen"].filter(Boolean).join(" ");
}

export class Screen {
  #canvas = html("canvas");
  #marks = html("div");

  constructor(element) {
    this.element = element;
  }

  /** No picture stays behind the words. */
  blank(title, detail, isBad) {
    fill(this.element, html("p", { class: `curtain ${isBad ? "bad" : ""}` }, html("b", {}, title), detail));
  }

  show({ bitmap, boxes, cameras }, moment, chosen) {
    const { width, height } = bitmap;
    Object.assign(this.#canvas, { width, height }).getContext("2d").drawImage(bitmap, 0, 0);
    if (!this.#canvas.isConnected) this.element.replaceChildren(html("figure", {}, this.#canvas, this.#marks));
    this.element.style.setProperty("--aspect", width / height);
    fill(
      this.#marks,
      cameras.map((camera) => band(camera, moment.cameras[camera.name])),
      boxes.map(({ track, box }) => outline(moment.tracks.find(({ id }) => id === track), box, moment, chosen)),
    );
  }
}

const band = ({ name, sides: [left, right] }, health) =>
  health !== "ok" &&
  html(
    "p",
    { class: "curtain bad", style: { left: percent(left), width: percent(right - left) } },
    html("b", {}, `${name}: ${health}`),
  );

function outline(track, [x1, y1, x2, y2], moment, chosen) {
  if (!track) return null;
  const style = { left: percent(x1), top: percent(y1), width: percent(x2 - x1), height: percent(y2 - y1) };
  const edges = `${x1 > 0.85 ? "at-right" : ""} ${y1 < 0.08 ? "at-top" : ""}`;
  const about = [track.name, track.range_m != null && metres(track.range_m)].map((each) => each && ` · ${each}`);
  return html(
    "div",
    { class: `${markOf(track, moment, chosen)} ${edges}`, style, "data-track": track.id },
    html("span", {}, html("i", {}, `${track.label} `), html("b", {}, track.id), html("i", {}, about)),
  );
}
