// Calls to the server, and the making of elements. Users' text only ever becomes text nodes.
"use strict";

const TOKEN = new URLSearchParams(location.search).get("token");

const byId = (id) => document.getElementById(id);
const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function say(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

// An error's `status` is undefined if the server could not be reached.
async function call(path, body, options = {}) {
  const response = await fetch(path, {
    headers: { Authorization: `Bearer ${TOKEN}` },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    ...options,
  });
  if (!response.ok) {
    const { error } = await response.json().catch(() => ({ error: response.statusText }));
    throw Object.assign(new Error(error), { status: response.status });
  }
  return path.endsWith(".png") ? response.blob() : response.json();
}

function imageOf(card) {
  const path = card.image.split("/").map(encodeURIComponent).join("/");
  return make("img", { src: `images/${path}?token=${TOKEN}`, alt: card.title });
}
