// A form that a command has opened. It stays open through a restart of the preview.

import { byId, element } from "./dom.js";
import { send } from "./server.js";

const dialog = byId("asking");
let sent = {}; // the last form's files, and the id of its reply

/** Sends a line or a press, and opens the form if that is its answer. */
export async function act(path, origin, fields) {
  const answer = await send(path, { ...origin, ...fields });
  if (answer?.form) openForm(answer.form, origin);
  return answer;
}

function openForm({ title, line, fields }, origin) {
  // A form that is opened again from its own refusal still has its files.
  const kept = origin.message === sent.reply ? sent.files : undefined;
  const inputs = fields.map((field) => input(field, kept?.[field.name]));
  byId("form-title").textContent = title;
  byId("form-problem").textContent = "";
  byId("fields").replaceChildren(...fields.map((field, place) => labelled(field, inputs[place])));
  byId("form").onsubmit = async (event) => {
    event.preventDefault();
    const [filled, files] = [{}, {}];
    for (const each of inputs) {
      if (each.files?.length) files[each.name] = each.files[0];
      filled[`value:${each.name}`] = files[each.name]?.name ?? each.value;
      filled[`file:${each.name}`] = files[each.name];
    }
    byId("submit").disabled = true;
    const answer = await send("/fill", { ...origin, line, ...filled }, "form-problem");
    byId("submit").disabled = false;
    if (!answer) return;
    sent = { reply: answer.reply, files };
    dialog.close();
    if (answer.form) openForm(answer.form, origin);
  };
  dialog.showModal();
  byId("fields").scrollTop = 0;
}

function input({ name, input: kind, required, value, choices, is_long }, file) {
  const shared = { name, required, id: `field-${name}` };
  if (kind === "file") {
    const held = new DataTransfer();
    if (file) held.items.add(file);
    return element("input", { ...shared, type: "file", files: held.files });
  }
  if (choices.length) {
    const options = [...new Set([required && value ? value : "", ...choices, value])];
    const shown = options.map((each) => new Option(each || (required ? "Choose…" : "–"), each));
    const made = element("select", shared, ...shown);
    return Object.assign(made, { value });
  }
  const typed = { ...shared, value, autocapitalize: "off", spellcheck: false };
  return is_long ? element("textarea", { ...typed, rows: 3 }) : element("input", typed);
}

function labelled({ label, description, required }, control) {
  control.setAttribute("aria-describedby", `${control.id}-help`);
  return element(
    "div.field",
    {},
    element(required ? "label.required" : "label", { htmlFor: control.id }, label),
    element("p.small", { id: `${control.id}-help` }, description),
    control,
  );
}

byId("cancel").onclick = () => dialog.close();
