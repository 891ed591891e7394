// The page shows one channel, named in its address, as one person sees it.

import { showChannel } from "./channel.js";
import { setPlace } from "./composer.js";
import { avatar, byId } from "./dom.js";
import { refreshRelativeTimes } from "./inline.js";
import { watch } from "./server.js";
import { showSidebar } from "./sidebar.js";

let view = null;

function show() {
  if (!view) return;
  const channel = view.channels.find(({ name }) => location.hash === `#${name}`) ?? view.channels[0];
  document.title = `#${channel.name} · ${view.person} · Chalknet`;
  byId("channel-name").textContent = channel.name;
  byId("topic").textContent = channel.topic;
  byId("me").replaceChildren(avatar(view.person), view.person);
  showSidebar(view, channel, actAs);
  showChannel(view, channel);
  setPlace(view, channel);
}

/** Each tab keeps its own person, so that a class can sit side by side. A new tab takes the last. */
function actAs(person) {
  sessionStorage.person = localStorage.person = person;
  watch(person, (seen) => {
    view = seen;
    show();
  });
}

addEventListener("hashchange", show);
setInterval(refreshRelativeTimes, 30_000);
actAs(sessionStorage.person ?? localStorage.person ?? "Teacher");
