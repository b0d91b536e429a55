// The list of tracks: those with alerts first, and then the nearest.
import { fill, html } from "./dom.js";
import { degrees, knots, metres, offBow, span } from "./format.js";
import { markOf } from "./screen.js";

const two = (main, more) => [main, more && html("small", {}, more)];

function range({ range_m, range_interval_m, least_range_m }) {
  if (range_m == null) return two(least_range_m ? `over ${metres(least_range_m)}` : "–", "bearing only");
  const [near, far] = range_interval_m;
  return two(metres(range_m), far == null ? `over ${metres(near)}` : `${Math.round(near)}–${Math.round(far)}`);
}

const COLUMNS = {
  "#": (track) => html("b", {}, track.id),
  What: (track) => two(track.kind ?? track.label, track.box ? track.camera : "predicted"),
  Name: (track) => two(track.name ?? "–", track.mmsi ? `MMSI ${track.mmsi}` : track.has_ais === false && "no AIS"),
  Bearing: (track, rig) =>
    two(
      rig.is_ashore ? degrees(track.bearing_deg) : offBow(track.relative_bearing_deg),
      !rig.is_ashore && track.bearing_deg != null && `${degrees(track.bearing_deg)} T`,
    ),
  Range: range,
  Speed: (track) => two(knots(track.speed_m_s), track.course_deg != null && degrees(track.course_deg)),
  CPA: (track) => two(metres(track.cpa_m), track.tcpa_s != null && `in ${span(track.tcpa_s)}`),
};

export function showTracks(element, rig, moment, chosen) {
  if (!moment?.tracks.length) {
    const isSeeing = moment?.health === "ok";
    const words = isSeeing ? "No tracks." : `Not known: ${moment ? "a camera does not see" : "no lookout"}.`;
    return fill(element, html("p", { class: `empty ${isSeeing ? "" : "bad"}` }, words));
  }
  const hasAlert = (track) => moment.alerts.some((alert) => alert.track === track.id);
  const nearness = (track) => track.range_m ?? 1e6 + track.id;
  const rows = moment.tracks
    .toSorted((a, b) => hasAlert(b) - hasAlert(a) || nearness(a) - nearness(b))
    .map((track) =>
      html(
        "tr",
        { class: markOf(track, moment, chosen), "data-track": track.id },
        Object.values(COLUMNS).map((cell) => html("td", {}, cell(track, rig))),
      ),
    );
  const headings = Object.keys(COLUMNS).map((heading) => html("th", {}, heading));
  fill(element, html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows)));
}
