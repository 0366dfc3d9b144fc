// Keeping a game safe: the browser's own copy, saving it, and asking before another takes its place.

import { kept, make, request, warn } from "./page.js";

let keptAs = "";

/** Note a game in the browser's storage. The moves of one with secrets stay on the server. */
export async function keep(view) {
  const { id, revision } = view;
  if (keptAs === `${id}/${revision}`) return;
  keptAs = `${id}/${revision}`;
  if (kept.get("game")?.id !== id) kept.set("game", { id });
  if (view.warnings.save) return;
  const { text } = await request(`tables/${id}/replay`);
  if (keptAs === `${id}/${revision}`) kept.set("game", { id, text });
}

/** The game that this browser last showed, opened again from its copy if the server has lost it. */
export async function keptGame() {
  const game = kept.get("game");
  if (!game) return null;
  const { held } = await request(`tables/${encodeURIComponent(game.id)}/held`);
  if (!held && !game.text) return null;
  return held ? request(`tables/${game.id}`) : request("replays", { text: game.text, name: "the kept game" });
}

/** Download a game as a replay, and resolve to whether that was done. */
export async function save(view) {
  if (view.warnings.save && !(await warn("Save the secrets too?", view.warnings.save, { confirm: "Save" }))) return false;
  const { text } = await request(`tables/${view.id}/replay?warned=true`).catch((error) => {
    if (kept.get("game")?.id !== view.id || !kept.get("game").text) throw error;
    return kept.get("game"); // the server has gone, or has lost it
  });
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  make("a", { href, download: `${view.game}-${view.seed}.yaml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  kept.set("saved", `${view.id}/${view.revision}`);
  return true;
}

/** Whether this game may give way to another. A person is asked if it holds moves that would be lost. */
export async function mayReplace(view) {
  if (!view?.can_undo || view.is_over || kept.get("saved") === `${view.id}/${view.revision}`) return true;
  const buttons = { confirm: "Save it first", other: "Discard it" };
  const answer = await warn("Leave your game?", `Your game of ${view.game} is unfinished, and has not been saved.`, buttons);
  return answer === "confirm" ? save(view) : answer === "other";
}
