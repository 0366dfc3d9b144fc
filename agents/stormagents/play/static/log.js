// The log, newest line first, and the last dice.

import { $, make, small } from "./page.js";

const TRAY_DICE = 14;
let shown = []; // the lines on the page, oldest first

export function showLog(view) {
  const same = (line, index) => line.text === view.log[index]?.text && line.caused === view.log[index].caused;
  const changed = shown.findIndex((line, index) => !same(line, index));
  const staying = changed < 0 ? shown.length : changed;
  while ($("log").children.length > staying) $("log").firstChild.remove();
  $("log").prepend(...view.log.slice(staying).map((line) => logLine(view, line)).reverse());
  shown = view.log;
  $("log").querySelector(".yours")?.classList.remove("yours");
  if (view.news_from) $("log").children[shown.length - 1 - view.news_from].classList.add("yours");
  $("log").scrollTop = 0;

  const roll = lastRoll(view);
  $("tray").replaceChildren(...roll.map((line, index) => die(view, line, index > 0 && line.roll !== roll[index - 1].roll)));
}

/** The last dice, unless another seat has played on with them: they would be taken for those of the seat to move. */
function lastRoll({ log, to_move }) {
  const end = log.findLastIndex((line) => line.die) + 1;
  const start = log.findLastIndex((line, index) => index < end && !line.die) + 1;
  if (log.slice(end).some(({ seat }) => seat !== null && seat !== to_move)) return [];
  return log.slice(start, end).slice(-TRAY_DICE);
}

function die(view, line, startsRoll) {
  const element = small(view.dice[line.die], startsRoll ? "die apart" : "die");
  return Object.assign(element, { role: "img", title: line.text, ariaLabel: line.text });
}

function logLine(view, line) {
  const svg = line.die ? view.dice[line.die] : view.tokens[line.seat];
  const words = make("p", {}, line.text, line.caused ? make("span", {}, ` ${line.caused}`) : null);
  return make("li", { className: line.seat === null ? "chance" : "" }, svg ? small(svg) : make("div"), words);
}
