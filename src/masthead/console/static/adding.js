// The form that adds a recording. After a failure, only the files that are chosen anew are sent again.
import { $, api, fill, html, tell, telling, UNREACHABLE } from "./dom.js";

const ROLES = ["mission", "nav", "video"]; // the small ones first, so that a fault in one is told at once
const SETTINGS = ["hfov", "height", "start", "craft"];
const [dialog, form] = [$("#adding"), $("#adding form")];
const [fields, fault, progress] = [form.elements, $(".fault", form), $("progress", form)];

const size = (bytes) => (bytes < 1e9 ? `${bytes / 1e6} MB` : `${bytes / 1e9} GB`);

/** `failed` is a job to run again. */
export function openForm(waterways, limits, onStarted, failed) {
  let [job, sending] = [failed, null];
  const sent = new Map();
  const missions = waterways.map(([newest]) => newest).filter((voyage) => voyage.mission);
  fill(
    fields.waterway,
    html("option", { value: "" }, failed?.files.mission ? "As before" : "None"),
    missions.map(({ key, mission }) => html("option", { value: key }, mission)),
  );
  form.reset();
  tell(null, fault);
  fields.video.required = !failed;
  for (const name of SETTINGS) fields[name].value = failed?.settings[name] ?? "";
  for (const role of ROLES) {
    const kept = failed?.files[role];
    fields[role].nextSibling.textContent = kept ? `${kept} is kept, unless you choose another` : `Up to ${size(limits[role])}`;
  }

  async function submit() {
    const files = ROLES.map((role) => [role, fields[role].files[0]]);
    for (const [role, file] of files) {
      if (file?.size > limits[role]) throw new Error(`${file.name} is larger than the limit of ${size(limits[role])}.`);
    }
    job ??= await api("jobs", { method: "POST" });
    for (const [role, file] of files.filter(([role, file]) => file !== sent.get(role))) {
      sent.set(role, null); // whatever comes of it, the server's is not known to be the chosen one
      if (file) await upload(`jobs/${job.id}/${role}`, file, (sending = new XMLHttpRequest()));
      else await api(`jobs/${job.id}/${role}`, { method: "DELETE" });
      sent.set(role, file);
    }
    if (fields.waterway.value && !fields.mission.files.length) {
      await api(`jobs/${job.id}/mission?voyage=${fields.waterway.value}`, { method: "POST" });
      sent.set("mission", null);
    }
    const body = Object.fromEntries(SETTINGS.map((name) => [name, fields[name].value.trim() || null]));
    if (!dialog.open) return;
    await api(`jobs/${job.id}/start`, { method: "POST", body });
    job = null;
    dialog.close();
    onStarted();
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    [fields.run.disabled, progress.hidden, onbeforeunload] = [true, false, () => true];
    await telling(submit, fault)();
    [fields.run.disabled, progress.hidden, onbeforeunload] = [false, true, null];
  };
  dialog.onclose = telling(async () => {
    sending?.abort();
    if (job && !failed) await api(`jobs/${job.id}`, { method: "DELETE" });
  });
  dialog.showModal();
}

// fetch() tells nothing of an upload's progress.
const upload = (path, file, sending) =>
  new Promise((resolve, reject) => {
    sending.open("PUT", `api/${path}?name=${encodeURIComponent(file.name)}`);
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total || 0);
    sending.onloadend = () => (sending.status === 200 ? resolve() : reject(new Error(sending.response?.detail ?? UNREACHABLE)));
    sending.send(file);
  });

fields.cancel.onclick = () => dialog.close();
