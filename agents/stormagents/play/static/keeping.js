// Finding a game again. The server keeps every game on disk, and the browser remembers which ones it has shown.

import { kept, make, request, requestAbout, warn } from "./page.js";

const MOST_LISTED = 20;

/** The games that this browser has shown in any tab, the latest first. */
export const earlierGames = () => kept.get("games", { allTabs: true }) ?? [];

export function remember({ id, game, seats, origin, is_covered, is_over, last }) {
  kept.set("game", { id });
  const others = earlierGames().filter((each) => each.id !== id);
  if (is_covered && others.length < earlierGames().length) return;
  const progress = is_over ? "finished" : last !== undefined && `at position ${last}`;
  const title = [game, origin && "taken over", progress].filter(Boolean).join(", ");
  kept.set("games", [{ id, title, seats, time: Date.now() }, ...others].slice(0, MOST_LISTED));
}

/** The game that this tab showed last, if any. Earlier releases kept its replay in the browser, as `text`. */
export async function lastGame() {
  const game = kept.get("game");
  if (!game) return null;
  return game.text ? request("replays", { text: game.text }) : requestAbout(game, "");
}

/** Download a game as a replay. */
export async function save(view) {
  if (view.warnings.save && !(await warn("Save the secrets too?", view.warnings.save, { confirm: "Save" }))) return;
  const { text } = await requestAbout(view, "/replay", null, { warned: true });
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  make("a", { href, download: `${view.game}-${view.seed}.yaml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
