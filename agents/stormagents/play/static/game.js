// The game on show: moving through its positions, and changing it.

import { lookInside, offerAdvisers } from "./inside.js";
import { keep, keptGame, mayReplace } from "./keeping.js";
import { $, ask, chosenSeats, kept, make, notify, reporting, request, seatFields, showScreen, warn } from "./page.js";
import { showReview } from "./review.js";
import { show } from "./show.js";

export let view = null;
let errand = 0; // each thing that a person asks for has a number, and gives up once a later one has begun
let running = false; // positions are being stepped through
let changing = false;

const pace = () => Number($("pace").value);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Open a game. Finished games and replays open at their start, and live games where they stand. */
export async function enter(first, at = first.only_watched || first.result ? 0 : first.at) {
  const mine = begin();
  if (first.id !== view?.id) offerAdvisers(first);
  view = first;
  showScreen("in-play");
  if (at !== first.at) await look(at, mine);
  else present(first);
  window.scrollTo(0, 0);
  $("turn").focus({ preventScroll: true });
  if (first.fault) notify(first.fault);
  else if (view.at === view.last && view.waits_for_agent) await runOn(mine);
}

/** Come back from the lobby. A game that goes on is shown where it now stands. */
export async function resume() {
  const [at, latest] = [view.at, await call("")];
  await enter(latest, latest.only_watched || latest.is_over ? at : latest.at);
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

export async function undo() {
  if (view.warnings.undo && !(await warn("Undo, knowing more?", view.warnings.undo, { confirm: "Undo" }))) return;
  await change("undo", { warned: true });
}

/** Hide one person's view until the next is at the screen. */
export async function handOver() {
  const seat = view.to_move;
  showScreen(null);
  try {
    const title = `Pass the screen to player ${seat}`;
    if (await ask(title, [], { confirm: `I am player ${seat}`, cancel: `Back to player ${view.viewer}` })) await change("hand-over");
  } finally {
    showScreen("in-play");
  }
}

export async function takeOver() {
  const from = view;
  const fields = make("div", { className: "fields" }, ...seatFields(from.agents, from.take_over));
  const changed = from.seats.flatMap((name, seat) => (name === from.take_over[seat] ? [] : `Player ${seat} was ${name}.`));
  const notes = [changed.join(" "), from.warnings.take_over].filter(Boolean).map((note) => make("p", { className: "about" }, note));
  if (!(await ask(`Play on from position ${from.at}`, [fields, ...notes], { confirm: "Play on" }))) return;
  const seats = chosenSeats(fields);
  if (!(await mayReplace(from))) return;
  const copy = await call("/take-over", { revision: view.revision, at: from.at, seats, warned: true });
  await enter(copy, copy.at);
}

function begin() {
  running = false;
  notify();
  return ++errand;
}

/** A request about this game. If the server has lost it, or another tab has moved, the page catches up first. */
async function call(path, body, query = {}) {
  try {
    return await withWholeLog(path, body, query);
  } catch (error) {
    if (error.status !== 404 && error.status !== 409) throw error;
    const current = error.status === 409 ? await request(`tables/${view.id}`) : await keptGame();
    if (!current) throw error;
    const sameGame = error.status === 404 && current.last === view.last;
    view = { ...view, id: current.id, revision: current.revision, log_id: "" };
    if (sameGame) return withWholeLog(path, body && { ...body, revision: view.revision }, query);
    await enter(current, current.at);
    throw error;
  }
}

/** The server sends only the lines that the view on show lacks. */
async function withWholeLog(path, body, query) {
  const { id, log, log_id: known, dice } = view;
  const next = await request(`tables/${id}${path}?${new URLSearchParams({ ...query, known })}`, body);
  return { ...next, log: [...log.slice(0, next.log_from), ...next.log], dice: { ...dice, ...next.dice } };
}

async function look(at, mine) {
  const seen = await call("", null, at >= view.last ? {} : { at: Math.max(0, at) });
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
      const next = arrives ? latest ?? (await call("")) : await call("", null, { at: view.at + 1 });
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
  showReview(view);
  kept.set("at", view.at === view.last || (running && !view.only_watched) ? null : view.at);
  keep(view).catch(() => {}); // the next request reports a server that has gone
}

function showButtons() {
  const [atEnd, live] = [view.at === view.last, !view.only_watched];
  $("in-play").ariaBusy = String(running || changing);
  $("in-play").classList.toggle("reviewing", !live || (!atEnd && !running) || view.seats.every((name) => name !== "person"));
  Object.assign($("scrub"), { max: view.last, value: view.at });
  $("position").textContent = `${view.at} / ${view.last}`;
  $("autoplay").textContent = running ? "Pause" : "Play";
  $("autoplay").disabled = !running && atEnd && live && !view.is_over && !view.waits_for_agent; // nothing is left to play
  $("hand-over").hidden = !atEnd || !view.waits_for_handover;
  $("hand-over").textContent = `Pass the screen to player ${view.to_move}`;
  $("undo").hidden = !live || !atEnd;
  $("undo").disabled = !view.can_undo;
  $("hint").hidden = !view.groups.length;
  $("skip").hidden = atEnd && !view.waits_for_agent;
  $("take-over").hidden = running || view.to_move === null || view.groups.length > 0 || !$("hand-over").hidden;
  $("review").hidden = !view.is_over || running;
  $("again").hidden = !view.result;
  if (document.activeElement.disabled) $("turn").focus({ preventScroll: true }); // it would swallow the keys
}
