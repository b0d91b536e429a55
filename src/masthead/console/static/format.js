// Figures as a navigator writes them. What is not known is a dash, and never 0.

const known = (write) => (value) => (value == null ? "–" : write(value));
const padded = (number, digits = 2) => String(Math.floor(number)).padStart(digits, "0");

export const degrees = known((angle) => `${padded(Math.round(angle) % 360, 3)}°`);
export const knots = known((speed) => `${((speed * 3600) / 1852).toFixed(1)} kn`);
export const metres = known((m) => (m < 1000 ? `${Math.round(m)} m` : `${+(m / 1000).toFixed(1)} km`));
export const clock = known((iso) => `${iso.slice(11, 19)} UTC`);
export const date = (iso) => (iso ? `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC` : "Undated");

export const span = known((s) => {
  const minutes = s < 3600 ? Math.floor(s / 60) : `${Math.floor(s / 3600)}:${padded((s / 60) % 60)}`;
  return `${minutes}:${padded(s % 60)}`;
});

export const offBow = known((angle) => {
  const off = Math.round(Math.min(angle, 360 - angle));
  return off % 180 ? `${off}° ${angle > 180 ? "port" : "stbd"}` : off ? "astern" : "ahead";
});

export function place({ lat, lon }) {
  const part = (angle, digits, sides) => {
    const thousandths = Math.round(Math.abs(angle) * 60000);
    const minutes = ((thousandths % 60000) / 1000).toFixed(3).padStart(6, "0");
    return `${padded(thousandths / 60000, digits)}°${minutes}′${sides[+(angle < 0)]}`;
  };
  return lat == null ? "–" : `${part(lat, 2, "NS")} ${part(lon, 3, "EW")}`;
}
