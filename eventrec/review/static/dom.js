// Builds elements. Strings only ever become text nodes, so a folder's name cannot become markup.

/** el("a.card", {href, onclick}, "text", child). Attributes and children that are false or nullish are left out. */
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

const SHORT_KEY_NAMES = { Escape: "Esc", Delete: "Del", ArrowLeft: "←", ArrowRight: "→" };

export const kbd = (key) => el("kbd", { "aria-hidden": "true" }, key);

/** `key` is shown on it, and presses it. The style ".changes" marks one that changes data; see guard.js. */
export function button(label, key, onclick, style = "") {
  const attributes = { type: "button", onclick, "aria-keyshortcuts": key, "data-key": key };
  return el(`button${style}`, attributes, label, key && kbd(SHORT_KEY_NAMES[key] ?? key));
}

export function meter(share) {
  const bar = el("span");
  bar.style.width = `${100 * share}%`;
  return el("span.meter", { "aria-hidden": "true" }, bar);
}

const ICONS = {
  typical: "M12 3.5l2.6 5.4 5.9.8-4.3 4.1 1 5.9-5.2-2.8-5.2 2.8 1-5.9-4.3-4.1 5.9-.8z",
  irrelevant: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM6.4 6.4l11.2 11.2",
  pencil: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  check: "M5 12.5l4.5 4.5L19 7.5",
  photo: "M4 5h16v14H4zM4 16l5-5 4 4 3-3 4 4M15.5 8.5h.01",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  warning: "M12 4L3 19.5h18zM12 10v4.5M12 17h.01",
  waiting: "M12 4a8 8 0 1 0 8 8",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon ${name}`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** What fills a view that has nothing else to show. */
export function state(symbol, title, text, ...actions) {
  return el(
    `div.state.${symbol}`,
    {},
    icon(symbol),
    el("h1", {}, title),
    el("p", {}, text),
    el("div.actions", {}, actions),
  );
}

export const failure = (error, retry) =>
  state("warning", "That did not work", error.message, button("Try again", null, retry, ".primary"));

/** A row that loads more well before it reaches the screen, or when pressed. `more` resolves to whether any is left. */
export function loadMore(more) {
  const press = button("Show more", null, load);
  const row = el("div.more", {}, press);
  const nearness = { root: document.querySelector("main"), rootMargin: "400%" };
  const observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && load(), nearness);
  async function load() {
    if (press.disabled) return;
    press.disabled = true;
    observer.disconnect();
    try {
      if (await more()) observer.observe(row);
      else row.remove();
    } finally {
      press.disabled = false;
    }
  }
  observer.observe(row);
  return row;
}

/** Whether its middle is on the screen, and nothing lies over it. */
export function isInSight(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}
