// The review of a finished game: a list of mistakes, each of which opens at its position.

import { $, make, reporting, request, small } from "./page.js";
import { placed } from "./show.js";

const POLL_MS = 400;
let current = null; // the game under review, and its mistakes once they are known
let onShow = null;

const nameOf = (view) => `${view.id}/${view.revision}`;

export async function review(view, go, seats = view.review_seats) {
  const mine = (current = { of: nameOf(view), mistakes: [] });
  const others = view.viewer === null ? [view.seats.map((_, seat) => seat), ...view.seats.map((_, seat) => [seat])] : [];
  const titles = new Map([view.review_seats, ...others].map((each) => [String(each), titleOf(view, each)]));
  $("reviewed-seats").replaceChildren(...[...titles].map(([value, title]) => make("option", { value }, title)));
  $("reviewed-seats").value = String(seats);
  $("reviewed-seats").onchange = reporting(({ target }) => review(view, go, target.value.split(",").map(Number)));
  $("review-note").textContent = "Each doubtful move is played on from, many times, beside a better one…";
  $("mistakes").replaceChildren();
  Object.assign($("review-progress"), { hidden: false, value: 0 });
  showReview(onShow);
  $("reviewed").scrollIntoView({ block: "nearest" });

  while (current === mine) {
    const status = await request(`tables/${view.id}/review`, { revision: view.revision, seats }).catch((error) => {
      if (current !== mine) return;
      current = null;
      showReview(onShow);
      throw error;
    });
    if (current !== mine) return;
    const { done, summary, mistakes } = status;
    Object.assign($("review-progress"), { hidden: Boolean(mistakes), value: done });
    if (mistakes) {
      mine.mistakes = mistakes;
      $("review-note").textContent = summary;
      $("mistakes").replaceChildren(...mistakes.map((mistake) => entry(view, mistake, go)));
      return showReview(onShow);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Keep the list while its game is on show, and at a mistake's position, set out the better move. */
export function showReview(view) {
  onShow = view;
  if (current?.of !== nameOf(view)) current = null;
  $("reviewed").hidden = !current;
  const index = current?.mistakes.findIndex(({ at }) => at === view.at) ?? -1;
  [...$("mistakes").children].forEach((button, each) => (button.ariaCurrent = String(each === index)));
  for (const mark of document.querySelectorAll(".better")) mark.remove();
  $("verdict").replaceChildren();
  if (index < 0) return;
  const { played, better, cost, marks } = current.mistakes[index];
  const line = (title, words) => make("p", {}, make("b", {}, `${title}: `), words);
  $("verdict").append(line("Played", played), line("Better", better), line("Cost", cost));
  document.querySelectorAll(".panel").forEach((panel, each) => {
    panel.append(...marks[each].map((rect) => placed(make("div", { className: "better" }), rect, view.panels[each])));
  });
}

function titleOf(view, seats) {
  if (seats.length === 1) return `Player ${seats[0]} (${view.seats[seats[0]]})`;
  return seats.length === view.seats.length ? "Everyone" : `Players ${seats.join(", ")}`;
}

function entry(view, { at, seat, played, better, cost }, go) {
  const onclick = reporting(async () => {
    await go(at);
    $("turn").scrollIntoView({ block: "nearest" });
  });
  const words = make("span", {}, played, make("small", {}, `Position ${at}. Better: ${better} It cost ${cost}.`));
  return make("button", { className: "move", onclick }, small(view.tokens[seat], "token"), words);
}
