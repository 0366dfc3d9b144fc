// Puts a view on the page. It keeps nothing, and calls `play` with the action names that a person picks.

import { showLog } from "./log.js";
import { $, ask, drawing, make, showScreen, small } from "./page.js";

const MOST_UNFOLDED = 8;
const KEYS = "123456789";

export function show(view, play) {
  const choices = new Map(view.groups.flatMap((group) => group.choices).map((choice) => [choice.name, choice]));
  const pick = async (name) => {
    const moves = Object.hasOwn(view.forms, name) ? await fillIn(name, view.forms[name]) : [name];
    if (moves) play(moves);
  };
  const [board, ...sides] = view.panels.map((each) => panel(each, choices, pick));
  $("board").replaceChildren(board);
  $("sides").replaceChildren(...sides);
  const sideWidth = Math.max(0, ...view.panels.slice(1).map((each) => each.width));
  $("in-play").style.setProperty("--sides", sideWidth / view.panels[0].width);

  $("playing").textContent = `${view.game} · seed ${view.seed}${whoseView(view)}`;
  const token = view.to_move === null ? [] : [small(view.tokens[view.to_move], "token")];
  $("status").replaceChildren(...token, status(view));
  $("prompt").textContent = view.prompt;
  $("answer").textContent = view.answer;
  $("text").textContent = view.text;
  $("standings").replaceChildren(...view.standings.map((words, seat) => standing(view, words, seat)));
  $("standings-key").textContent = view.standings_key;
  $("spoken").textContent = [view.log.at(-1)?.text, view.log.at(-1)?.caused, status(view)].join(" ");
  showLog(view);
  showMoves(view, pick);
}

/** Take the game off the page, and offer the screen to those who may claim it. */
export function showCover({ game, claimants }, claim) {
  for (const id of ["board", "sides", "moves", "prompt", "answer", "text", "spoken"]) $(id).replaceChildren();
  showLog({ log: [] });
  $("playing").textContent = game;
  $("cover-title").textContent = claimants.length > 1 ? "Who is at the screen?" : `Pass the screen to player ${claimants[0]}`;
  const button = (seat) => make("button", { className: "primary", onclick: () => claim(seat) }, `I am player ${seat}`);
  $("claims").replaceChildren(...claimants.map(button));
  showScreen("cover");
  $("cover").focus(); // and not a button, which a second Enter would press
}

/** Mark an action's button and its places on the board. */
export function mark(name, className, on = true) {
  for (const element of document.querySelectorAll(".spot, #moves .move")) {
    if (element.actions.includes(name)) element.classList.toggle(className, on);
  }
}

/** The element, laid over that part of a panel. */
export function placed(element, rect, { width, height }) {
  const [left, top, across, down] = rect.map((length, axis) => `${(100 * length) / (axis % 2 ? height : width)}%`);
  Object.assign(element.style, { left, top, width: across, height: down });
  return element;
}

function whoseView({ has_secrets, viewer }) {
  return !has_secrets ? "" : viewer === null ? " · all secrets shown" : ` · player ${viewer}'s view`;
}

function standing(view, words, seat) {
  return make("span", { className: seat === view.to_move ? "to-move" : "" }, small(view.tokens[seat], "token"), words);
}

function status(view) {
  if (view.to_move === null) return view.result || "The dice are next";
  const name = view.seats[view.to_move];
  if (!view.groups.length) return `Player ${view.to_move} (${name}) to move`;
  return `Your move, player ${view.to_move}`;
}

function panel({ svg, width, height, spots }, choices, pick) {
  const element = drawing(svg, "panel");
  for (const { rect, actions } of spots) {
    const offered = actions.map((name) => choices.get(name));
    const title = offered.map(({ label, effect }) => `${label}. ${effect}`.trim()).join("\nOr: ");
    const onclick = async () => {
      const name = actions.length === 1 ? actions[0] : await pickOne(offered);
      if (name) pick(name);
    };
    // The list of moves has a button for each of these, so the keyboard need not stop here too.
    const spot = make("button", { className: "spot", title, ariaLabel: title, tabIndex: -1, actions, onclick });
    element.append(placed(spot, rect, { width, height }));
  }
  return element;
}

function pickOne(offered) {
  const buttons = offered.map(({ name, label, effect }) => make("button", { className: "move", value: name }, label, make("small", {}, effect)));
  return ask("Which move?", [make("div", { className: "choices" }, ...buttons)]);
}

function showMoves(view, pick) {
  const onBoard = new Set(view.panels.flatMap((each) => each.spots.flatMap((spot) => spot.actions)));
  const keys = [...KEYS];
  const button = ({ name, label, effect }, description, key) => {
    const light = (on) => () => mark(name, "lit", on);
    const element = make(
      "button",
      { className: "move", value: name, actions: [name], onclick: () => pick(name), ariaKeyShortcuts: key ?? null },
      key ? make("kbd", { ariaHidden: "true" }, key) : null,
      Object.hasOwn(view.forms, name) ? `${view.forms[name].title}…` : label,
      effect || description ? make("small", {}, effect || description) : null,
    );
    return Object.assign(element, { onmouseenter: light(true), onfocus: light(true), onmouseleave: light(false), onblur: light(false) });
  };
  const groups = view.groups.map(({ description, choices }) => {
    if (choices.length === 1) return button(choices[0], description, keys.shift());
    const folded = choices.length > MOST_UNFOLDED && choices.every((choice) => onBoard.has(choice.name));
    const list = make("div", { className: "choices" }, ...choices.map((each) => button(each, "", folded ? null : keys.shift())));
    if (!folded) return make("div", {}, make("p", { className: "about" }, description), list);
    return make("details", {}, make("summary", {}, `${description} Click the board, or open this list of ${choices.length}.`), list);
  });
  $("moves").replaceChildren(...groups);
}

/** One dialog for a run of actions. It resolves to their names, or to null if it is cancelled. */
async function fillIn(first, form) {
  const lists = form.parts.map((part) => part.choices.map(([value]) => make("input", { type: "checkbox", value })));
  const ticked = (boxes) => boxes.filter((box) => box.checked);
  const onchange = () => {
    lists.forEach((boxes, index) => {
      const full = ticked(boxes).length >= form.parts[index].most;
      for (const box of boxes) box.disabled = full && !box.checked;
    });
    $("confirm").disabled = !lists.every((boxes) => ticked(boxes).length);
  };
  const parts = form.parts.map((part, index) => {
    const ticks = part.choices.map(([, label], row) => make("label", { className: "tick" }, lists[index][row], label));
    return make("fieldset", {}, make("legend", {}, `${part.title} (${part.most > 1 ? "1 to " : ""}${part.most})`), ...ticks);
  });
  const body = make("div", { className: "parts", onchange }, ...parts);
  if (!(await ask(form.title, [body], { confirm: form.button, ready: false }))) return null;
  return [first, ...ticked(lists.flat()).map((box) => box.value), form.last];
}
