// Files on their way in and out.
import { byId, element } from "shared/dom.js";
import { guarded, tell } from "./messages.js";
import { allSaved, ofProject, open, refreshIfChanged, save, show, upToDate } from "./project.js";
import { declared } from "./fields.js";
import { ask, Refusal, request, runJob } from "./server.js";

const address = (folder, name) => `folders/${folder}/${encodeURIComponent(name)}`;

async function upload(files) {
  const large = files.find((file) => file.size > declared.max_upload);
  if (large) throw new Refusal(`${large.name} is over the limit of ${declared.max_upload / 1e6} MB.`, 413);
  const { folder } = await request("POST", "folders");
  for (const file of files) await request("PUT", address(folder, file.name), file);
  return folder;
}

/** From uploaded files or an example. If they cannot be read, the open project stays as it is. */
export async function create(question) {
  await show(await ask("create", question));
}

export async function startWith(files) {
  if (files.length) await create({ folder: await upload(files) });
}

/** A table or a plan may be of another mine, so the user is asked before it replaces one. */
export async function addFiles(files, role = null) {
  if (!open.project || files.some(({ name }) => /\.pillarwise$/i.test(name))) return startWith(files);
  if (!files.length) return undefined;
  const { name: project } = open.project;
  const folder = await upload(files);
  function add(replace) {
    if (open.project.name !== project) throw new Refusal(`Nothing was added, since ${project} is no longer open.`, 409);
    return save("add_files", { folder, role, replace });
  }
  const { would_replace: rivals } = await add(false);
  if (!rivals) return undefined;
  const dialog = byId("replacing");
  dialog.querySelector("p").textContent = `This project has ${rivals.join(" and ")}. Is ${files.map(({ name }) => name).join(" with ")} `
    + "of the same mine? If so, the corrections, inspections and history carry over to it.";
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  if (dialog.returnValue === "new") return create({ folder });
  return dialog.returnValue === "replace" ? add(true) : undefined;
}

export function onFiles(input, action) {
  input.onchange = guarded(() => {
    const files = [...input.files];
    input.value = "";
    return action(files);
  });
  return input;
}

/** A button that adds files in a role. */
export function fileButton(text, role) {
  const input = onFiles(element("input", { type: "file", multiple: true, name: role }), (files) => addFiles(files, role));
  return element("label", { className: "button" }, text, input);
}

export const link = (folder, name) => element("a", { href: `/api/${address(folder, name)}`, download: name, className: "button" }, name);

/** The file is always of the ratings on the screen, so those are brought up to date first. */
export async function download(file) {
  if (file === "project") await allSaved();
  else if (!(await upToDate())) return;
  const made = await runJob(`download ${file}`, "download", ofProject({ file, without: open.assessment?.without ?? [] }));
  if (!made) return;
  link(made.folder, made.files[0]).click();
  if (made.notice) tell("notice", made.notice);
  await refreshIfChanged(); // the file has any change that another program made, so the screen must too
}
