// Which page is shown: #live, #voyages or #voyage/KEY.
import { $, pause, tell, telling } from "./dom.js";
import { show as showLive, startLive } from "./live.js";
import { showVoyage } from "./voyage.js";
import { showVoyages } from "./voyages.js";

const night = document.documentElement.classList;
$("#night").ariaPressed = night.contains("night");
$("#night").onclick = () => (localStorage.night = $("#night").ariaPressed = night.toggle("night"));

let hasLookout;
while ((hasLookout = await startLive().catch((error) => tell(error.message))) === undefined) await pause(1);
$("nav [href='#live']").hidden = !hasLookout;

const pages = { ...(hasLookout && { live: showLive }), voyages: showVoyages, voyage: showVoyage };
onhashchange = telling(async () => {
  const [asked, key] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(pages, asked) ? asked : Object.keys(pages)[0];
  if (name !== asked) history.replaceState(null, "", `#${name}`); // a link's token goes too
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  for (const link of $("nav").children) link.ariaCurrent = link.hash.startsWith(`#${name}`) ? "page" : null;
  await pages[name](key);
});
onhashchange();
