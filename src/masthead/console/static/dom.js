// Elements and requests. Strings only ever become text nodes and attributes, never markup.

export const $ = (selector, within = document) => within.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Leaves alone the children that are the same, so that a tap on one is not lost. */
export function fill(parent, ...children) {
  const nodes = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  nodes.forEach((node, n) => {
    const old = parent.childNodes[n];
    if (!old) parent.append(node);
    else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
}

export const percent = (share) => `${100 * share}%`;

export function tell(words, where = $("#fault")) {
  where.hidden = !words;
  where.textContent = words ?? "";
}

export const UNREACHABLE = "The console does not answer.";

/** Throws an Error that holds the server's words. */
export async function request(path, { body, ...options } = {}) {
  const sent = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const answer = await fetch(`api/${path}`, { ...options, ...sent }).catch(() => null);
  if (!answer) throw new Error(UNREACHABLE);
  if (answer.status === 401) location.reload();
  if (answer.ok) return answer;
  throw new Error((await answer.json().catch(() => null))?.detail ?? `The console failed (${answer.status}).`);
}

export const api = async (path, options) => (await request(path, options)).json();

/** The action, with whatever goes wrong in it told on the page. */
export const telling = (action, where) => async (...given) => {
  try {
    tell(null, where);
    await action(...given);
  } catch (error) {
    tell(error.message, where);
  }
};

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
