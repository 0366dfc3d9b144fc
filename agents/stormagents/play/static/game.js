// The game on show: moving through its positions, changing it, and keeping it safe.

import { lookInside, offerAdvisers } from "./inside.js";
import { $, ask, chosenSeats, kept, make, notify, reporting, request, seatFields, showScreen } from "./page.js";
import { show } from "./show.js";

export let view = null;
let errand = 0; // each thing that a person asks for has a number, and gives up once a later one has begun
let running = false; // positions are being stepped through
let changing = false;
let savedAs = "";

const pace = () => Number($("pace").value);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Open a game. Finished games and replays open at their start, and live games where they stand. */
export async function enter(first, at = first.only_watched || first.result ? 0 : first.at) {
  const mine = begin();
  offerAdvisers(first);
  view = first;
  showScreen("in-play");
  if (at !== first.at) await look(at, mine);
  else present(first);
  window.scrollTo(0, 0);
  $("turn").focus({ preventScroll: true });
  if (first.fault) notify(first.fault);
  else if (view.at === view.last && view.waits_for_agent) await runOn(mine);
}

/** The game that this browser last showed, opened again from its copy if the server has lost it. */
export async function keptGame() {
  const game = kept.get("game");
  if (!game) return null;
  const { held } = await request(`tables/${encodeURIComponent(game.id)}/held`);
  if (!held && !game.text) return null;
  return held ? request(`tables/${game.id}`) : request("replays", { text: game.text, name: "the kept game" });
}

export function leave() {
  begin();
  if (view) showButtons();
}

export async function go(at) {
  const mine = begin();
  await look(at, mine);
  if (mine === errand && view.at === view.last && view.waits_for_agent) await runOn(mine, 0);
}

export async function autoplay() {
  const [wasRunning, mine] = [running, begin()];
  if (wasRunning) return present(view);
  if (view.at === view.last && !view.waits_for_agent) await look(0, mine);
  await runOn(mine, Math.max(pace(), 30));
}

export const play = reporting((moves) => change("moves", { moves }));

export const undo = () => change("undo");

export async function takeOver() {
  leave();
  const from = view;
  const known = (name) => (from.agents.includes(name) ? name : from.agents[0]);
  const seats = from.seats.map((name, seat) => (seat === from.to_move || name === "person" ? "person" : known(name)));
  const fields = make("div", { className: "fields" }, ...seatFields(from.agents, seats));
  if (!(await ask(`Play on from position ${from.at}`, [fields], { confirm: "Play on" }))) return;
  const copy = await call("/take-over", { revision: from.revision, at: from.at, seats: chosenSeats(fields) });
  await enter(copy, copy.at);
}

export async function save() {
  const href = URL.createObjectURL(new Blob([(await call("/replay")).text], { type: "application/yaml" }));
  make("a", { href, download: `${view.game}-${view.seed}.yaml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function begin() {
  running = false;
  notify();
  return ++errand;
}

/** A request about this game. If the server has lost it, or another tab has moved, the page catches up first. */
async function call(path, body) {
  try {
    return await request(`tables/${view.id}${path}`, body);
  } catch (error) {
    if (error.status !== 404 && error.status !== 409) throw error;
    const current = error.status === 409 ? await request(`tables/${view.id}`) : await keptGame();
    if (!current) throw error;
    const sameGame = error.status === 404 && current.last === view.last;
    view = { ...view, id: current.id, revision: current.revision };
    if (sameGame) return request(`tables/${view.id}${path}`, body && { ...body, revision: view.revision });
    await enter(current, current.at);
    throw error;
  }
}

async function look(at, mine) {
  const seen = await call(at >= view.last ? "" : `?at=${Math.max(0, at)}`);
  if (mine === errand) present(seen);
}

async function change(path, body = {}) {
  if (changing) return;
  const mine = begin();
  let latest;
  changing = true;
  showButtons();
  try {
    latest = await call(`/${path}`, { revision: view.revision, ...body });
  } finally {
    changing = false;
    showButtons();
  }
  if (mine === errand) await runOn(mine, pace(), latest);
  else if (latest.id === view.id) present(latest);
}

/** Step towards the latest position, `ms` apart, and let the agents go on while it is their move. */
async function runOn(mine, ms = null, latest = null) {
  const step = () => (ms === 0 ? 0 : pace() || ms || 0);
  running = true;
  try {
    for (let first = true; mine === errand; first = false) {
      if (!first) await pause(step());
      if (mine !== errand) return;
      if (!latest && view.at === view.last) latest = await call("/replies", { revision: view.revision });
      const last = (latest ?? view).last;
      const arrives = !step() || view.at + 1 >= last;
      const next = arrives ? latest ?? (await call("")) : await call(`?at=${view.at + 1}`);
      if (mine !== errand) return;
      if (arrives) latest = null;
      running = !arrives || (next.waits_for_agent && !next.fault);
      present(next);
      if (next.fault) notify(next.fault);
      if (!running) return;
    }
  } finally {
    if (mine === errand) running = false;
    // A pause may come between a reply's being played and its being shown.
    else if (latest?.id === view.id && latest.revision > view.revision) look(view.at, errand).catch(() => {});
    showButtons();
  }
}

function present(next) {
  const hadFocus = $("turn").contains(document.activeElement) || document.activeElement.matches(".spot");
  view = next;
  show(view, play);
  showButtons();
  if (hadFocus && !$("turn").contains(document.activeElement)) $("turn").focus({ preventScroll: true });
  lookInside(view);
  keep().catch(() => {}); // the next request reports a server that has gone
}

function showButtons() {
  const [atEnd, live] = [view.at === view.last, !view.only_watched];
  $("in-play").ariaBusy = String(running || changing);
  $("in-play").classList.toggle("reviewing", !live || (!atEnd && !running) || view.seats.every((name) => name !== "person"));
  Object.assign($("scrub"), { max: view.last, value: view.at });
  $("position").textContent = `${view.at} / ${view.last}`;
  $("autoplay").textContent = running ? "Pause" : "Play";
  $("undo").hidden = !live || !atEnd;
  $("undo").disabled = !view.can_undo;
  $("hint").hidden = !view.groups.length;
  $("skip").hidden = atEnd && !view.waits_for_agent;
  $("take-over").hidden = running || view.to_move === null || view.groups.length > 0;
  $("again").hidden = !view.result;
}

async function keep() {
  const { id, revision } = view;
  kept.set("at", view.at === view.last || (running && !view.only_watched) ? null : view.at);
  if (savedAs === `${id}/${revision}`) return;
  savedAs = `${id}/${revision}`;
  if (kept.get("game")?.id !== id) kept.set("game", { id });
  const { text } = await request(`tables/${id}/replay`);
  if (savedAs === `${id}/${revision}`) kept.set("game", { id, text });
}
