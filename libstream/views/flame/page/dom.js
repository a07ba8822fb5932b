// Names reach the page only as text nodes and attribute values, never as markup.
'use strict';

// A child is an element or a text. False, null and undefined are left out.
function created(namespace, tag, attributes, children) {
  const element = set(document.createElementNS(namespace, tag), attributes);
  element.append(...present(children));
  return element;
}

const present = (children) => children.filter((child) => child);
const fill = (element, ...children) => element.replaceChildren(...present(children));

function set(element, attributes) {
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return created('http://www.w3.org/1999/xhtml', tag, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return created('http://www.w3.org/2000/svg', tag, attributes, children);
}

function button(attributes, onClick, ...children) {
  const element = html('button', {type: 'button', ...attributes}, ...children);
  element.addEventListener('click', onClick);
  return element;
}
