// The app: opening files, correcting how they are read, and running jobs. The server does all the mechanics.
const state = { tab: null, columns: {}, without: [], picked: null, job: 0 };

async function post(path, body) {
  const reply = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("pillarwise has stopped. Start it again with: pillarwise serve");
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}
const ask = (verb, question = {}) => post(`/tabs/${state.tab}/${verb}`, JSON.stringify(question));

function showError(text) {
  element("error").textContent = text;
  element("error").hidden = !text;
  if (text) element("error").scrollIntoView({ block: "nearest" });
}
const guarded = (action) => (...given) => Promise.resolve(showError("")).then(() => action(...given)).catch((error) => showError(error.message));

// The job's result, or nothing if it is cancelled or a later one takes its place.
async function runJob(verb, question) {
  const mine = ++state.job, [bar, label] = element("busy").children;
  await ask(verb, question);
  try {
    for (;;) {
      const job = await ask("job");
      if (mine !== state.job) return null;
      if (job.state === "failed") throw new Error(job.error);
      if (job.state !== "running") return job.result;
      element("busy").hidden = false;
      label.textContent = job.text;
      job.share === null ? bar.removeAttribute("value") : (bar.value = job.share);
      await new Promise((resume) => setTimeout(resume, 80));
    }
  } finally {
    if (mine === state.job) element("busy").hidden = true;
  }
}

function choices() {
  const form = element("settings"), typed = [...form.querySelectorAll("[data-default]")].filter((input) => input.value.trim());
  return {
    columns: state.columns, without: state.without, sheet: form.sheet.value, calibrate: element("calibrate").checked,
    defaults: Object.fromEntries(typed.map((input) => [input.name, input.value])), plan: form.unit.value ? { unit: form.unit.value } : {},
  };
}

function showColumns({ files, columns }) {
  element("files").textContent = Object.values(files).join(", ");
  element("columns").replaceChildren();
  for (const { heading, cells, quantity, unit } of columns) {
    const row = element("columns").insertRow(), units = UNITS[quantity] || [];
    const menu = (names, chosen, label) => {
      const select = row.insertCell().appendChild(document.createElement("select"));
      select.append(...names.map((name) => new Option(name.replaceAll("_", " "), name, false, name === chosen)));
      return Object.assign(select, { hidden: !names.length, ariaLabel: `${label} ${heading}` });
    };
    row.insertCell().textContent = heading;
    row.insertCell().textContent = cells.join(", ");
    const meaning = menu(["ignore", ...Object.keys(UNITS)], quantity, "Meaning of");
    const scale = menu(unit && units.length ? [...new Set([...units, unit])] : units, unit, "Unit of");
    const correct = (target) => guarded(() => { state.columns[heading] = target(); return assess(); });
    meaning.onchange = correct(() => meaning.value);
    scale.onchange = correct(() => `${quantity} (${scale.value})`);
  }
}

async function assess() {
  element("welcome").hidden = true;
  element("reading").hidden = element("adding").hidden = false;
  let result;
  try {
    showColumns(await ask("columns", choices()));
    result = await runJob("assess", choices());
  } catch (error) {
    element("reading").open = true;
    throw error;
  } finally {
    element("results").hidden = element("downloads").hidden = !result; // no stale rating stays in view
  }
  if (!result) return;
  for (const part of ["summary", "further", "basis"]) element(part).innerHTML = result[part]; // escaped by the server
  element("removed").hidden = !state.without.length;
  element("removed").firstElementChild.textContent = `Removed: ${state.without.join(", ")}.`;
  element("mapped").hidden = !result.plan;
  element("remove").hidden = !result.plan;
  element("calibrating").hidden = !result.columns.observed.some(Boolean);
  element("graph").hidden = Boolean(result.plan);
  if (!state.without.length) state.before = result.plan?.stress;
  result.plan ? showPlan(result.plan, guarded(pick), state.without.length ? state.before : null) : drawFigure(element("graph"), result.graph);
  showRegister(result.columns, 15, guarded((id) => pick(id).then(() => element("detail").scrollIntoView({ block: "nearest" }))));
  drawFigures(element("further"));
  const ids = result.columns.id;
  element("detail").hidden = !ids.length;
  if (ids.length) await pick(ids.includes(state.picked?.id) ? state.picked.id : ids[0]);
}

async function newTab() {
  if (state.tab) await ask("close").catch(() => {});
  Object.assign(state, await post("/tabs"), { columns: {}, without: [], picked: null });
  element("settings").reset();
  element("calibrate").checked = false;
  element("filter").value = "";
  element("results").hidden = element("downloads").hidden = true;
}

async function upload(files, afresh) {
  const large = files.find((file) => file.size > MAX_UPLOAD);
  if (large) throw new Error(`${large.name} is over the limit of ${MAX_UPLOAD / 1e6} MB.`);
  if (!files.length) return;
  if (afresh || !state.tab) await newTab();
  for (const file of files) await post(`/tabs/${state.tab}/upload?name=${encodeURIComponent(file.name)}`, file);
  await assess();
}

async function download(button) {
  button.disabled = true;
  const reply = await fetch(`/tabs/${state.tab}/download/${button.dataset.download}`).finally(() => (button.disabled = false));
  if (!reply.ok) throw new Error((await reply.json()).error);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(await reply.blob()), download: button.dataset.download }).click();
}

for (const id of ["open", "add"]) {
  element(id).onchange = ({ target }) => {
    guarded(upload)([...target.files], id === "open");
    target.value = "";
  };
}
ondragover = (event) => event.preventDefault();
ondrop = (event) => {
  event.preventDefault();
  const files = [...event.dataTransfer.files], awaited = /\.(dxf|str)$/i.test(element("files").textContent);
  guarded(upload)(files, !files.every(({ name }) => /\.toml$/i.test(name) || (awaited && !/\.(dxf|str|geojson|gpkg|shp|km[lz]|zip)$/i.test(name))));
};
for (const button of document.querySelectorAll("[data-example]")) {
  button.onclick = guarded(() => newTab().then(() => ask("example", { name: button.dataset.example })).then(assess));
}
for (const button of document.querySelectorAll("[data-download]")) button.onclick = guarded(() => download(button));
element("settings").onchange = element("calibrate").onchange = guarded(assess);
element("settings").onsubmit = (event) => event.preventDefault();
element("cancel").onclick = guarded(() => ask("cancel"));
element("restore").onclick = guarded(() => { state.without = []; return assess(); });
onpagehide = ({ persisted }) => state.tab && !persisted && navigator.sendBeacon(`/tabs/${state.tab}/close`, "{}");
