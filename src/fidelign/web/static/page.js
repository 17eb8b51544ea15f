// What all the views share: making elements, asking the server, and the status line.

export const $ = (selector, root = document) => root.querySelector(selector);

// Strings among the children become text nodes, so a document's text is never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(given)}`;
}

export async function ask(path, query, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(address(path, query), {
    method: body === undefined ? "GET" : "POST",
    headers: isJson ? { "content-type": "application/json" } : {},
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Error("The server does not answer, so nothing was changed. Start it again.");
  });
  const answer = await response.json().catch(() => ({ error: "The server failed. See its log." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export function say(message, kind = "") {
  Object.assign($("#status"), { textContent: message, title: message, className: kind });
}

export const complain = (error) =>
  say(error.message.charAt(0).toUpperCase() + error.message.slice(1), "fault");

// An event's handler that shows its failure.
export const handler = (work) => (event) => {
  event?.preventDefault();
  return Promise.resolve().then(() => work(event)).catch(complain);
};

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Filled in from /api/about.
export const about = { project: null, languages: [], formats: [] };
