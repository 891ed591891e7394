// The message box: typing, completing, attaching and sending.

import { byId } from "./dom.js";
import { act } from "./form.js";
import { firstOffer, hideOffers, mark, markedOffer, moveMark, showOffers } from "./offers.js";
import { post, showProblem } from "./server.js";

const box = byId("line");
let place = null; // { person, channel }
let mostMegabytes = 0;
let file;
let lastSent = "";
let messages = [];
let awaited = null; // { reply, line, file }: what was sent, until its reply is in
let refused = null; // the same, once it is back in the box
let asked = 0; // counts requests for offers, so that a late answer can be dropped
let offering = Promise.resolve();

export function setPlace(view, channel) {
  if (place?.person !== view.person || place?.channel !== channel.name) {
    awaited = null;
    dropRefused();
    dismiss();
  }
  place = { person: view.person, channel: channel.name };
  mostMegabytes = view.most_megabytes;
  messages = view.messages;
  takeBackIfRefused();
}

function takeBackIfRefused() {
  const reply = messages.find((each) => each.id === awaited?.reply && !each.waiting);
  if (!reply) return;
  if (!reply.ok) takeBack(awaited);
  awaited = null;
}

/** Puts a line and its file back to be mended, unless the next command has been begun. */
function takeBack(sent) {
  if (box.value || file) return;
  refused = sent;
  box.value = sent.line;
  const before = byId("scroller").clientHeight;
  hold(sent.file);
  byId("scroller").scrollTop += before - byId("scroller").clientHeight; // the file's tag takes room
}

/** Empties the box of a refused line that its writer has left as it was. */
export function dropRefused() {
  if (box.value === refused?.line && file === refused.file) {
    box.value = "";
    hold(undefined);
  }
  refused = null;
}

function dismiss() {
  asked += 1;
  hideOffers();
}

async function offer() {
  if (!place || (!box.value && !file)) return dismiss();
  const own = ++asked;
  mark(-1);
  const fields = { ...place, line: box.value, name: file?.name };
  const completion = await post("/complete", fields).then((answer) => answer.json()).catch(() => null);
  if (own === asked) completion ? showOffers(completion, take) : hideOffers();
}

function setLine(line) {
  box.value = line;
  box.focus();
  offering = offer();
}

function take({ line, picks_file }) {
  setLine(line);
  if (picks_file) byId("picker").click();
}

function attach(chosen) {
  const isTooLarge = chosen?.size > mostMegabytes * 2 ** 20;
  showProblem(isTooLarge ? `${chosen.name} is too large: no command takes over ${mostMegabytes} MB.` : "");
  hold(isTooLarge ? undefined : chosen);
  setLine(box.value);
}

function hold(chosen) {
  file = chosen;
  byId("attached").hidden = !file;
  byId("attached-name").textContent = file?.name ?? "";
  byId("picker").value = "";
}

async function submit() {
  const [line, sentFile] = [box.value.trim(), file];
  if (!line || !place) return setLine(file ? "" : "/");
  lastSent = line;
  box.value = "";
  attach(undefined);
  const answer = await act("/type", place, { line, file: sentFile, name: sentFile?.name });
  if (!answer) return takeBack({ line, file: sentFile });
  awaited = { reply: answer.reply, line, file: sentFile };
  takeBackIfRefused();
}

box.oninput = () => (offering = offer());
box.onblur = dismiss;
box.onkeydown = async (event) => {
  if (event.isComposing) return;
  const isArrow = event.key === "ArrowUp" || event.key === "ArrowDown";
  if (event.key === "Escape") {
    dismiss();
  } else if (isArrow && firstOffer()) {
    event.preventDefault();
    moveMark(event.key === "ArrowUp" ? -1 : 1);
  } else if (event.key === "ArrowUp" && !box.value) {
    event.preventDefault();
    setLine(lastSent);
  } else if (event.key === "Tab" && !event.shiftKey && firstOffer()) {
    event.preventDefault();
    await offering;
    if (firstOffer()) take(markedOffer() ?? firstOffer());
  } else if (event.key === "Enter") {
    event.preventDefault();
    await offering;
    if (markedOffer()) take(markedOffer());
    else if (box.value) submit();
  }
};

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  submit();
};
byId("skip").onclick = () => box.focus();
byId("attach").onclick = () => byId("picker").click();
byId("detach").onclick = () => attach(undefined);
byId("picker").onchange = (event) => event.target.files.length && attach(event.target.files[0]);

function attachFrom(event, { files }) {
  if (!files.length) return;
  event.preventDefault();
  const field = document.querySelector("#asking[open] [type=file]");
  if (field) field.files = files;
  else attach(files[0]);
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => attachFrom(event, event.dataTransfer));
addEventListener("paste", (event) => attachFrom(event, event.clipboardData));
// As on Discord, a slash goes to the message box from anywhere.
addEventListener("keydown", (event) => {
  if (event.key === "/" && !byId("asking").open && !event.ctrlKey && !event.metaKey) box.focus();
});
