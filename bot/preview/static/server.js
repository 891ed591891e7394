// Talks to the preview's server.

import { byId } from "./dom.js";

const RETRY_MILLISECONDS = 1500;
let socket = null;

/** Calls back with all that this person can see, now and after every change. */
export function watch(person, onView) {
  socket?.close();
  const own = new WebSocket(`ws://${location.host}/watch?${new URLSearchParams({ person })}`);
  socket = own;
  own.onmessage = (event) => {
    if (socket !== own) return;
    byId("offline").hidden = true;
    onView(JSON.parse(event.data));
  };
  own.onclose = () => {
    if (socket !== own) return;
    byId("offline").hidden = false;
    setTimeout(() => socket === own && watch(person, onView), RETRY_MILLISECONDS);
  };
}

export async function post(path, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) body.append(name, value);
  }
  return fetch(path, { method: "POST", body });
}

/** Returns the server's answer. If it wasn't taken, shows why in that element and returns null. */
export async function send(path, fields, where = "problem") {
  showProblem("", where);
  try {
    const response = await post(path, fields);
    if (response.ok) return await response.json();
    showProblem(await response.text(), where);
  } catch {
    const hasFile = Object.values(fields).some((value) => value instanceof File);
    const cause = hasFile ? "the file has changed since you attached it, or " : "";
    showProblem(`That wasn't sent: ${cause}the preview isn't running.`, where);
  }
  return null;
}

export function showProblem(text, where = "problem") {
  byId(where).textContent = text;
}
