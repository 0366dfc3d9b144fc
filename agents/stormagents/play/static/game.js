// The game on show: moving through its positions, and changing it.

import { lookInside, offerAdvisers } from "./inside.js";
import { remember } from "./keeping.js";
import { $, ask, chosenSeats, kept, make, notify, pause, reporting, requestAbout, seatFields, showScreen, warn } from "./page.js";
import { mistakeAt, showReview } from "./review.js";
import { show, showCover } from "./show.js";

export let view = null; // or only its cover, until a person claims a shared screen
let errand = 0; // each thing that a person asks for has a number, and gives up once a later one has begun
let aim = null; // the position that was last asked for, until it is shown
let running = false; // positions are being stepped through
let changing = false;

const pace = () => Number($("pace").value);
const isOnShow = (other) => other?.id === view.id && other.claim === view.claim;

/** Open a game. Finished games and replays open at their start, and live games where they stand. */
export async function enter(first, at = first.only_watched || first.result ? 0 : first.at) {
  const mine = begin();
  if (first.is_covered) return cover(first);
  if (first.id !== view?.id || view.is_covered) offerAdvisers(first);
  present(first);
  showScreen("in-play");
  $("in-play").scrollIntoView();
  $("turn").focus({ preventScroll: true });
  if (at !== first.at) await look(at, mine);
  if (first.fault) notify(first.fault);
  else if (mine === errand && view.at === view.last && view.waits_for_agent) await runOn(mine);
}

/** Come back to a game: to this position if it is over, and otherwise to where it now stands. */
export async function resume(id, at) {
  const latest = await requestAbout({ id }, "");
  await enter(latest, latest.only_watched || latest.is_over ? at : latest.at);
}

export function leave() {
  begin();
  if (view) showButtons();
}

export async function go(at) {
  const mine = begin();
  aim = Math.max(0, Math.min(at, view.last));
  try {
    await look(aim, mine);
  } finally {
    if (mine === errand) aim = null;
  }
  if (mine === errand && view.at === view.last && view.waits_for_agent) await runOn(mine, 0);
}

/** Steps add up, even if the answer to the last one has yet to come. */
export const step = (by) => go((aim ?? view.at) + by);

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

/** Hide one person's view until the next claims the screen. It needs no request, so it cannot fail. */
export function handOver() {
  const { id, revision, game, seats, claimants } = view;
  return enter({ id, revision, game, seats, claimants, is_covered: true });
}

/** Play on from this position in a copy. At a mistake, a person takes the seat that made it. */
export async function takeOver() {
  const from = view;
  const seats = from.take_over.map((name, seat) => (seat === mistakeAt(from)?.seat ? "person" : name));
  const fields = make("div", { className: "fields" }, ...seatFields(from.agents, seats));
  const changed = from.seats.flatMap((name, seat) => (name === seats[seat] ? [] : `Player ${seat} was ${name}.`));
  const notes = [changed.join(" "), "You play on in a copy, and can go back to this game and its review.", from.warnings.take_over];
  const body = [fields, ...notes.filter(Boolean).map((note) => make("p", { className: "about" }, note))];
  if (!(await ask(`Play on from position ${from.at}`, body, { confirm: "Play on" }))) return;
  const change = { revision: from.revision, at: from.at, seats: chosenSeats(fields), warned: true };
  const copy = await requestAbout(from, "/take-over", change).catch(catchUp);
  kept.set("left", { id: from.id, at: from.at });
  await enter(copy, copy.at);
}

export function backToOrigin() {
  const left = kept.get("left");
  return resume(view.origin, left?.id === view.origin ? left.at : undefined);
}

function begin() {
  [running, aim] = [false, null];
  notify();
  return ++errand;
}

function cover(covered) {
  view = covered;
  remember(view);
  showReview(view);
  lookInside(view);
  showCover(view, reporting(async (seat) => {
    const claimed = await requestAbout(covered, "/hand-over", { revision: covered.revision, seat }).catch(catchUp);
    if (view === covered) await enter(claimed);
  }));
}

/** If another page has moved or has claimed the screen, show how the game now stands. The error is raised again. */
async function catchUp(error) {
  if (error.is_behind) {
    const current = await requestAbout(view, "");
    await enter(current, current.at);
  }
  throw error;
}

/** Request a view of this game. The server sends only the lines of the log that the view on show lacks. */
async function call(path, body, query = {}) {
  const { log, log_id: known, dice } = view;
  const next = await requestAbout(view, path, body, { ...query, known }).catch(catchUp);
  if (next.is_covered) {
    await enter(next);
    throw new Error("The screen must be claimed again.");
  }
  return { ...next, log: [...log.slice(0, next.log_from), ...next.log], dice: { ...dice, ...next.dice } };
}

async function look(at, mine) {
  const seen = await call("", null, at >= view.last ? {} : { at });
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
  else if (isOnShow(latest)) present(latest);
}

/** Step towards the latest position, `ms` apart, and let the agents go on while it is their move. */
async function runOn(mine, ms = null, latest = null) {
  const delay = () => (ms === 0 ? 0 : pace() || ms || 0);
  running = true;
  showButtons();
  try {
    for (let first = true; mine === errand; first = false) {
      if (!first) await pause(delay());
      if (mine !== errand) return;
      if (!latest && view.at === view.last) latest = await call("/replies", { revision: view.revision });
      const last = (latest ?? view).last;
      const arrives = !delay() || view.at + 1 >= last;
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
    else if (isOnShow(latest) && latest.revision > view.revision) look(view.at, errand).catch(() => {});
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
  remember(view);
}

function showButtons() {
  if (view.is_covered) return;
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
  $("origin").hidden = !view.origin;
  $("again").hidden = !view.result;
  if (document.activeElement.disabled) $("turn").focus({ preventScroll: true }); // it would swallow the keys
}
