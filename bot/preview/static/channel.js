// Keeps the open channel's messages in step with the server, and the newest in view.

import { dropRefused } from "./composer.js";
import { button, byId, element } from "./dom.js";
import { act } from "./form.js";
import { markdown } from "./markdown.js";
import { drawMessage, markPressed } from "./message.js";

const NEAR_END_PIXELS = 80;
const MOST_PINNED = 0.3; // of the channel's height
const scroller = byId("scroller");
const drawn = new Map(); // by message id: { version, node }
let showing = "";

export function showChannel(view, channel) {
  const names = view.channels.map((each) => each.name);
  const messages = view.messages.filter((each) => each.channel === channel.name);
  const hasMoved = showing !== `${view.person} ${channel.name}`;
  const wasAtEnd =
    scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
  const hadFocus = scroller.contains(document.activeElement);
  showing = `${view.person} ${channel.name}`;
  if (hasMoved) drawOpening(view.person, channel, names);
  byId("opening").classList.toggle("alone", messages.length === 0);

  const kept = new Set(hasMoved ? [] : messages.map((each) => each.id));
  for (const [id, { node }] of drawn) {
    if (kept.has(id)) continue;
    node.remove();
    drawn.delete(id);
  }
  // A long job's progress must not pull back someone who has scrolled away.
  const progress = messages.filter((message) => message.waiting && drawn.has(message.id));
  const changed = messages.filter((message) => redraw(message, view.person, names));
  const own = changed.findLast((each) => each.asker === view.person && !progress.includes(each));
  if (own && !hasMoved) {
    reveal(drawn.get(own.id).node, hadFocus);
  } else if (hasMoved || (wasAtEnd && changed.length)) {
    scroller.scrollTop = messages.length ? scroller.scrollHeight : 0;
  }
}

/** Returns whether the message is new or has changed. */
function redraw(message, person, names) {
  const before = drawn.get(message.id);
  const hasChanged = before?.version !== message.version;
  if (hasChanged) {
    const press = (line) => {
      dropRefused();
      act("/press", { person, channel: message.channel, message: message.id }, { line });
    };
    const node = drawMessage(message, names, press);
    const focused = before?.node.contains(document.activeElement) && document.activeElement;
    if (before) before.node.replaceWith(node);
    else byId("messages").append(node);
    const buttons = node.querySelector(".buttons");
    buttons?.classList.toggle("pinned", buttons.offsetHeight < MOST_PINNED * scroller.clientHeight);
    drawn.set(message.id, { version: message.version, node });
    // When someone else's vote redraws a post, the same button keeps the focus.
    const same = [...node.querySelectorAll(".button")].find((each) => each.value === focused?.value);
    if (focused) (same ?? node).focus({ preventScroll: true });
  }
  markPressed(drawn.get(message.id).node, message.pressed);
  return hasChanged;
}

/** A reply that is taller than the screen is read from its top. */
function reveal(node, takeFocus) {
  node.scrollIntoView({ block: node.offsetHeight > scroller.clientHeight ? "start" : "nearest" });
  // The main button is then one Enter away. An answer or a Cancel must not be.
  if (takeFocus) (node.querySelector(".primary") ?? node).focus({ preventScroll: true });
}

function drawOpening(person, channel, names) {
  const sending = ({ line }) => (click) => {
    if (click.detail < 2) act("/type", { person, channel: channel.name }, { line });
  };
  const buttons = channel.buttons.map((each) => button(each, sending(each)));
  byId("opening").replaceChildren(
    element("img", { src: "/static/icon.svg", alt: "" }),
    element("h2", {}, channel.title),
    element("div.text", {}, ...markdown(channel.text, names)),
    element("div.buttons.pinned", {}, ...buttons),
  );
}
