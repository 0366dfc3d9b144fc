// Ties the buttons and keys to what they do, and opens the first screen.

import { autoplay, backToOrigin, enter, go, handOver, leave, resume, step, takeOver, undo, view } from "./game.js";
import { hint, lookInside } from "./inside.js";
import { earlierGames, lastGame, save } from "./keeping.js";
import { chosenGame, prepareLobby, resetOptions, setSeed, updateLobby } from "./lobby.js";
import { $, ask, kept, make, notify, reporting, request, requestAbout, showScreen } from "./page.js";
import { cancelReview, review } from "./review.js";
import "./slips.js";

const MOST_FILE_BYTES = 900 * 1024;
const KEYS = {
  ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last",
  p: "autoplay", u: "undo", h: "hint", s: "skip", "?": "help",
};
const KEYS_HELP = "Click a dashed place on the board, or a button. Keys: 1 to 9 move, U undoes, H hints, S skips ahead; "
  + "the arrows, Home, End and P step through the game.";

async function openLobby() {
  leave();
  showScreen("lobby");
  $("resume").hidden = !view;
  $("playing").textContent = "";
  $("earlier").hidden = !earlierGames().length;
  $("earlier-games").replaceChildren(...earlierGames().map(earlierGame));
  await updateLobby();
}

function earlierGame({ id, title, seats, time }) {
  const details = make("small", {}, `${new Date(time).toLocaleString()}. Seats: ${seats.join(", ")}.`);
  return make("button", { type: "button", className: "move", onclick: reporting(() => resume(id)) }, title, details);
}

function howToPlay() {
  const points = make("ul", {}, ...view.how_to_play.map((point) => make("li", {}, point)));
  const keys = make("p", { className: "about" }, KEYS_HELP);
  return ask(`How to play ${view.game}`, [points, keys], { cancel: "Close" });
}

async function openFile() {
  const [file] = $("file").files;
  if (!file) return;
  $("file").value = "";
  if (file.size > MOST_FILE_BYTES) throw new Error(`${file.name} is too large for the page; use stormenv play --replay.`);
  const reader = new FileReader(); // unlike file.text(), it reads UTF-16 too
  await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsText(file));
  await enter(await request("replays", { text: reader.result ?? "", name: file.name }));
}

async function startGame(event) {
  event.preventDefault();
  const first = await request("tables", await chosenGame());
  setSeed(""); // the next game gets new dice, unless a seed is typed again
  await enter(first, first.seats.includes("person") ? first.at : 0);
  if (!first.seats.includes("person")) await autoplay();
}

function onKey(event) {
  if ($("in-play").hidden || $("dialog").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const button = $(KEYS[key]) ?? [...document.querySelectorAll("#moves .move")].find((move) => move.ariaKeyShortcuts === key);
  if (!button || button.hidden || (event.repeat && !key.startsWith("Arrow"))) return;
  event.preventDefault();
  button.click();
}

const CLICKS = {
  new: openLobby,
  again: openLobby,
  resume: () => resume(view.id, view.at),
  origin: backToOrigin,
  reset: resetOptions,
  open: () => $("file").click(),
  save: () => save(view),
  help: howToPlay,
  first: () => go(0),
  back: () => step(-1),
  forward: () => step(1),
  last: () => go(Infinity),
  skip: () => go(Infinity),
  autoplay,
  undo,
  hint,
  "take-over": takeOver,
  "hand-over": handOver,
  review: () => review(view, go),
  "cancel-review": () => cancelReview(view),
  notice: () => notify(),
};
for (const [id, handler] of Object.entries(CLICKS)) $(id).onclick = reporting(handler);
$("lobby").onsubmit = reporting(startGame);
$("file").onchange = reporting(openFile);
$("scrub").oninput = reporting(() => go(Number($("scrub").value)));
$("inside").ontoggle = $("adviser").onchange = () => lookInside();
$("pace").onchange = () => kept.set("pace", $("pace").value);
$("pace").value = kept.get("pace") ?? (matchMedia("(prefers-reduced-motion)").matches ? "0" : $("pace").value);
document.onkeydown = onKey;

// A new run of the command shows what it was asked for. Otherwise, as after a reload, the last game comes back.
reporting(async () => {
  showScreen(null);
  const first = await request("lobby");
  prepareLobby(first);
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const isNewRun = kept.get("run") !== first.run && !isReload;
  kept.set("run", first.run);
  try {
    const game = isNewRun ? null : await lastGame();
    if (game) await enter(game, kept.get("at") ?? game.at);
    else if (first.table) await enter(await requestAbout({ id: first.table }, ""));
    else await openLobby();
  } catch (error) {
    await openLobby();
    throw error;
  }
})();
