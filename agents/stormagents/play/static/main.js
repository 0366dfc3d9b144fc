// Ties the buttons and keys to what they do, and opens the first screen.

import { autoplay, enter, go, handOver, leave, resume, takeOver, undo, view } from "./game.js";
import { hint, lookInside } from "./inside.js";
import { keptGame, mayReplace, save } from "./keeping.js";
import { chosenGame, prepareLobby, resetOptions, updateLobby } from "./lobby.js";
import { $, ask, kept, make, notify, reporting, request, showScreen } from "./page.js";
import { review } from "./review.js";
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
  await updateLobby();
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
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  const opened = await request("replays", { text: new TextDecoder(encoding).decode(bytes), name: file.name });
  if (await mayReplace(view)) await enter(opened);
}

async function startGame(event) {
  event.preventDefault();
  const first = await request("tables", await chosenGame());
  if (!(await mayReplace(view))) return;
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
  resume,
  reset: resetOptions,
  open: () => $("file").click(),
  save: () => save(view),
  help: howToPlay,
  first: () => go(0),
  back: () => go(view.at - 1),
  forward: () => go(view.at + 1),
  last: () => go(Infinity),
  skip: () => go(Infinity),
  autoplay,
  undo,
  hint,
  "take-over": takeOver,
  "hand-over": handOver,
  review: () => review(view, go),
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
  const isNewRun = kept.get("run") !== first.run;
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  kept.set("run", first.run);
  try {
    const [at, game, isAskedFor] = [kept.get("at"), await keptGame().catch(() => null), first.table && isNewRun && !isReload];
    if (isAskedFor && (await mayReplace(game))) return await enter(await request(`tables/${first.table}`));
    if (game) await (isNewRun && !isReload && !isAskedFor ? enter(game, game.at).then(openLobby) : enter(game, at ?? game.at));
    else await openLobby();
  } catch (error) {
    await openLobby();
    throw error;
  }
})();
