// Tracks by bearing from the bow and range, as on a radar. Only water that a healthy camera faces is lit.
import { fill, svg } from "./dom.js";
import { metres } from "./format.js";
import { markOf } from "./screen.js";

const RANGES = [50, 100, 200, 400, 800, 1600, 3200, 6400];
const RIM = 100;
const VECTOR_SECONDS = 30;

const at = (degrees, radius) => {
  const angle = (degrees * Math.PI) / 180;
  return [radius * Math.sin(angle), -radius * Math.cos(angle)];
};
const line = (kind, from, to) => svg("path", { class: kind, d: `M${from}L${to}` });
const label = (kind, [x, y], words) => svg("text", { class: kind, x, y }, words);

export class Plot {
  #step = 1;
  #neededAt = 0;
  isAuto = true;

  constructor(element) {
    this.element = element;
  }

  zoom(steps) {
    this.isAuto = false;
    this.#step = Math.min(Math.max(this.#step + steps, 0), RANGES.length - 1);
  }

  /** Without a moment, nothing is watched. */
  show(rig, moment, chosen) {
    const tracks = moment?.tracks.filter((track) => track.relative_bearing_deg != null) ?? [];
    if (this.isAuto) this.#fit(tracks);
    const range = RANGES[this.#step];
    const heading = moment?.own.heading_deg;
    const notice = !moment ? "No lookout" : rig.is_guessed && "No bearings without --hfov";
    fill(
      this.element,
      svg("circle", { class: `sea ${moment ? "" : "bad"}`, r: RIM }),
      !notice && rig.cameras.map((camera) => sector(camera, moment.cameras[camera.name])),
      scales(range, heading),
      notice && label("notice", [0, -30], notice),
      tracks.map((track) => target(track, range, heading, markOf(track, moment, chosen))),
      svg("path", { class: "own", d: "M0-5Q3-1 2.4 4H-2.4Q-3-1 0-5" }),
    );
  }

  /** To the nearer tracks, which a far one would crowd together. It narrows late, so that it does not hunt. */
  #fit(tracks) {
    const ranges = tracks.map((track) => track.range_m).filter(Boolean);
    const limit = Math.max(180, 3 * Math.min(...ranges));
    const farthest = Math.max(80, ...ranges.filter((range) => range < limit));
    const step = RANGES.findLastIndex((range) => range < 1.1 * farthest) + 1;
    if (step >= this.#step || Date.now() - this.#neededAt > 10000) {
      this.#step = Math.min(step, RANGES.length - 1);
      this.#neededAt = Date.now();
    }
  }
}

function sector({ name, sector_deg: [from, to] }, health) {
  const edge = `M0 0L${at(from, RIM)}A${RIM} ${RIM} 0 ${+(to - from > 180)} 1 ${at(to - 0.01, RIM)}Z`;
  if (health === "ok") return svg("path", { class: "sector", d: edge });
  return [svg("path", { class: "sector bad", d: edge }), label("notice", at((from + to) / 2, 58), `${name}: ${health}`)];
}

function scales(range, heading) {
  const ticks = Array.from({ length: 36 }, (_, n) => `M${at(10 * n, RIM)}L${at(10 * n, RIM - (n % 3 ? 2 : 5))}`);
  return svg(
    "g",
    { class: "scales" },
    [0.25, 0.5, 0.75, 1].map((share) => svg("circle", { r: share * RIM })),
    svg("path", { d: `${ticks.join("")}M0 0V${-RIM}` }),
    [0.5, 1].map((share) => label("", [0, share * RIM - 10], metres(share * range))),
    heading != null && [..."NESW"].map((point, n) => label("point", at(90 * n - heading, RIM + 7), point)),
  );
}

/** A bar spans its range interval. One with only a bearing is a dashed ray, from the least range it could have. */
function target(track, range, heading, mark) {
  const out = (m) => at(track.relative_bearing_deg, RIM * Math.min(m / range, 1));
  const [x, y] = out(track.range_m ?? Infinity);
  const [near, far] = track.range_interval_m ?? [track.least_range_m ?? 0];
  const isPlaced = track.range_m != null && track.range_m <= range;
  const isMoving = isPlaced && heading != null && track.course_deg != null;
  const [dx, dy] = at(track.course_deg - heading, (RIM * VECTOR_SECONDS * track.speed_m_s) / range);
  return svg(
    "g",
    { class: mark, "data-track": track.id },
    line(track.range_m == null ? "ray" : "interval", out(near), out(far ?? Infinity)),
    isMoving && line("vector", [x, y], [x + dx, y + dy]),
    isPlaced
      ? svg("circle", { cx: x, cy: y, r: 2.6 })
      : svg("path", { class: "beyond", d: "M0-2l3 5h-6z", transform: `translate(${x} ${y})rotate(${track.relative_bearing_deg})` }),
    label("", isPlaced ? [x + (x < 0 ? -8 : 8), y] : at(track.relative_bearing_deg, RIM - 10), track.id),
  );
}
