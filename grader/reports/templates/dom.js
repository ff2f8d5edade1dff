// Users' text only ever goes into a page as text nodes.
"use strict";

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of [children].flat()) made.append(child);
  return made;
}
