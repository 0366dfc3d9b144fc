// What every part of the page uses: elements, requests, notices and the dialog.

export const $ = (id) => document.getElementById(id);

/** An element. Strings among the children become text, never markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/** A picture that the server drew. */
export function drawing(svg, className = "") {
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  picture.setAttribute("aria-hidden", "true");
  return make("div", { className }, picture);
}

export function select(choices, value, properties = {}) {
  const options = choices.map((choice) => make("option", { value: choice }, choice));
  return Object.assign(make("select", properties, ...options), { value });
}

export function seatFields(agents, seats) {
  const choices = ["person", ...agents];
  return seats.map((name, seat) => make("label", {}, `Player ${seat}`, select(choices, name, { name: "seat" })));
}

/** A drawing that is shown many times, such as a token or a die. */
export function small(svg, className = "") {
  if (!smallDrawings.has(svg)) smallDrawings.set(svg, drawing(svg));
  return Object.assign(smallDrawings.get(svg).cloneNode(true), { className });
}
const smallDrawings = new Map();

export const chosenSeats = (parent) => [...parent.querySelectorAll("[name=seat]")].map((field) => field.value);

const SLOW_MS = 1500;
let slowRequests = 0;

export async function request(path, body) {
  let slow = false;
  const timer = setTimeout(() => {
    slow = true;
    slowRequests += 1;
    $("busy").hidden = false;
  }, SLOW_MS);
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(`/api/${path}`, body ? post : {}).catch(() => {
      throw new Error("The server does not answer. Start `stormenv play` again, and your game goes on.");
    });
    const answer = await response.json().catch(() => ({ error: "The server failed; its terminal says why." }));
    if (!response.ok) throw Object.assign(new Error(answer.error), answer);
    return answer;
  } finally {
    clearTimeout(timer);
    slowRequests -= slow;
    $("busy").hidden = slowRequests === 0;
  }
}

/** A request about one game, with this page's claim to the screen if it has one. */
export function requestAbout({ id, claim = "" }, path, body, query = {}) {
  return request(`tables/${encodeURIComponent(id)}${path}?${new URLSearchParams({ ...query, claim })}`, body);
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function notify(message = "") {
  $("notice").textContent = message;
  $("notice").hidden = !message;
}

/** The handler, with its failures shown to the person. */
export const reporting = (handler) => async (...given) => {
  try {
    await handler(...given);
  } catch (error) {
    notify(error.message);
  }
};

/** Show the dialog. It resolves to the value of the button that closed it, which is "" for a cancel. */
export function ask(title, body, { confirm = "", cancel = "Cancel", ready = true } = {}) {
  $("dialog-title").textContent = title;
  $("dialog-body").replaceChildren(...body);
  Object.assign($("confirm"), { textContent: confirm, hidden: !confirm, disabled: !ready });
  $("cancel").textContent = cancel;
  $("dialog").returnValue = "";
  $("dialog").showModal();
  return new Promise((resolve) => {
    $("dialog").onclose = () => $("dialog").open || resolve($("dialog").returnValue);
  });
}

/** Ask before something that cannot be taken back. Enter alone cancels it. */
export function warn(title, warning, buttons) {
  const answer = ask(title, [make("p", {}, warning)], buttons);
  $("cancel").focus();
  return answer;
}

export function showScreen(name) {
  for (const screen of ["lobby", "cover", "in-play"]) $(screen).hidden = screen !== name;
  for (const button of document.querySelectorAll(".in-game")) button.hidden = name !== "in-play";
}

/** The browser's storage, which may be full or switched off. The tab's own copy comes first, unless it is for all tabs. */
export const kept = {
  get(key, { allTabs = false } = {}) {
    try {
      return JSON.parse((allTabs ? null : sessionStorage.getItem(key)) ?? localStorage.getItem(key));
    } catch {
      return null;
    }
  },
  set(key, value) {
    try {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(key, JSON.stringify(value));
    } catch {
      // The server still has the game.
    }
  },
};
