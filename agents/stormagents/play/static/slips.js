// Keeps a slip of the hand from making a move.

import { $ } from "./page.js";

const DOUBLE_CLICK_MS = 600;
const DOUBLE_TAP_MS = 350;
const NEAR = 16;
let last = { timeStamp: -Infinity };

// The second click of a pair would land on whatever the first one put there. Some phones count no taps.
document.addEventListener("click", (event) => {
  if (!event.detail) return; // a key
  const since = event.timeStamp - last.timeStamp;
  const isNear = Math.hypot(event.screenX - last.screenX, event.screenY - last.screenY) < NEAR;
  const isSecond = event.detail > 1 ? since < DOUBLE_CLICK_MS : event.pointerType === "touch" && isNear && since < DOUBLE_TAP_MS;
  if (isSecond) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.target.closest("button") && !event.target.closest("#timeline")) last = event;
}, true);

// Enter in a dialog's field would send the form as it stands.
$("dialog").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  if (event.repeat || event.target.matches("input, select")) event.preventDefault();
  if (!event.repeat && event.target.matches("[type=checkbox]")) event.target.click();
});
