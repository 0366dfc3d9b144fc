// The review of a finished game: a list of mistakes, each of which opens at its position.

import { $, make, pause, reporting, requestAbout, small } from "./page.js";
import { placed } from "./show.js";

const POLL_MS = 400;
const reviews = new Map(); // by game, so that a review is still there after a better move was tried in a copy
let onShow = null;
let listed = null; // the status whose mistakes are on the page

const keyOf = ({ id, revision, viewer }) => `${id}/${revision}/${viewer}`;

export const mistakeAt = (view) => reviews.get(keyOf(view))?.status.mistakes?.find(({ at }) => at === view.at);

export async function review(view, go, seats = view.review_seats) {
  const mine = { seats, go, status: { done: 0, summary: "" } };
  const isWanted = () => reviews.get(keyOf(view)) === mine;
  reviews.set(keyOf(view), mine);
  showReview();
  $("reviewed").scrollIntoView({ block: "nearest" });
  try {
    while (isWanted() && !mine.status.mistakes) {
      mine.status = await requestAbout(view, "/review", { revision: view.revision, seats });
      showReview();
      await pause(POLL_MS);
    }
  } catch (error) {
    if (!isWanted()) return;
    reviews.delete(keyOf(view));
    showReview();
    throw error;
  }
}

export async function cancelReview(view) {
  reviews.delete(keyOf(view));
  showReview();
  await requestAbout(view, "/cancel-review", {});
}

/** Show this game's review, if it has one. At a mistake's position, set out the better move. */
export function showReview(view = onShow) {
  onShow = view;
  const current = reviews.get(keyOf(view));
  $("reviewed").hidden = !current;
  if (current?.status !== listed) $("mistakes").replaceChildren();
  if (current && current.status !== listed) showStatus(view, current);
  listed = current?.status;
  for (const button of $("mistakes").children) button.ariaCurrent = String(Number(button.value) === view.at);
  for (const mark of document.querySelectorAll(".better")) mark.remove();
  $("verdict").replaceChildren();
  if (!mistakeAt(view)) return;
  const { played, better, cost, marks } = mistakeAt(view);
  const line = (title, words) => make("p", {}, make("b", {}, `${title}: `), words);
  $("verdict").append(line("Played", played), line("Better", better), line("Cost", cost));
  document.querySelectorAll(".panel").forEach((panel, each) => {
    panel.append(...marks[each].map((rect) => placed(make("div", { className: "better" }), rect, view.panels[each])));
  });
}

function showStatus(view, current) {
  const { done, summary, seconds_left, mistakes } = current.status;
  if ($("reviewed-seats").review !== current) offerSeats(view, current);
  $("review-note").textContent = summary;
  $("review-running").hidden = Boolean(mistakes);
  $("review-progress").value = done;
  $("review-time").textContent = timeLeft(seconds_left);
  $("mistakes").append(...(mistakes ?? []).map((mistake) => entry(view, mistake, current.go)));
}

function timeLeft(seconds) {
  if (seconds === undefined) return "Estimating the time…";
  return seconds < 90 ? `Up to ${5 * Math.ceil(seconds / 5) || 5} seconds left` : `Up to ${Math.ceil(seconds / 60)} minutes left`;
}

function offerSeats(view, current) {
  const others = view.viewer === null ? [view.seats.map((_, seat) => seat), ...view.seats.map((_, seat) => [seat])] : [];
  const titles = new Map([view.review_seats, ...others].map((each) => [String(each), titleOf(view, each)]));
  const onchange = reporting(({ target }) => review(onShow, current.go, target.value.split(",").map(Number)));
  $("reviewed-seats").replaceChildren(...[...titles].map(([value, title]) => make("option", { value }, title)));
  Object.assign($("reviewed-seats"), { value: String(current.seats), review: current, onchange });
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
  return make("button", { className: "move", value: at, onclick }, small(view.tokens[seat], "token"), words);
}
