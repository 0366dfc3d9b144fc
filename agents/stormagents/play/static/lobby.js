// The form that starts a game. It remembers what was typed, for each game, until the command is run again.

import { $, chosenSeats, drawing, kept, make, notify, reporting, request, seatFields, select } from "./page.js";

const LONG_VALUE = 16;
const IN_WORDS = { true: "yes", false: "no" };
let typed; // by game: the seats, and only those options that the person set, so that the rest follow the preset
let latest = 0;
let updated = Promise.resolve();

const chosen = () => (typed.games[typed.game] ??= { options: {}, seats: [] });
const remember = () => kept.set("lobby", typed);

export function prepareLobby({ run, game, games, options, seed }) {
  typed = kept.get("lobby")?.run === run ? kept.get("lobby") : { run, game, seed, games: { [game]: { options, seats: [] } } };
  setSeed(typed.seed);
  $("seed").oninput = () => setSeed($("seed").value);
  $("seats").onchange = () => {
    chosen().seats = chosenSeats($("seats"));
    remember();
  };
  for (const { id, name } of games) {
    const onchange = () => {
      typed.game = id;
      updateLobby();
    };
    const radio = make("input", { type: "radio", name: "game", value: id, checked: id === typed.game, onchange });
    $("games").append(make("label", {}, radio, name));
  }
}

export function setSeed(seed) {
  typed.seed = $("seed").value = seed;
  $("more").open ||= Boolean(seed); // a seed in force stays in sight
  remember();
}

export function resetOptions() {
  chosen().options = {};
  return updateLobby();
}

export function updateLobby() {
  updated = reporting(update)();
  return updated;
}

export async function chosenGame() {
  await updated;
  return { game: typed.game, options: chosen().options, seats: chosenSeats($("seats")), seed: typed.seed };
}

async function update() {
  const [ticket, game, { options, seats }] = [++latest, typed.game, chosen()];
  const isNewGame = $("lobby").dataset.game !== game;
  let refusal;
  remember();
  const form = await request("lobby", { game, options }).catch((error) => {
    if (!isNewGame) throw error;
    refusal = error.message; // show the fields all the same, so that the fault can be mended
    return request("lobby", { game });
  });
  if (ticket !== latest) return;
  notify(refusal);
  const focused = document.activeElement.id;
  $("lobby").dataset.game = game;
  $("summary").textContent = form.summary;
  $("preset-note").textContent = form.preset_note;
  $("who-fits").textContent = form.who_fits;
  $("primer").replaceChildren(...form.how_to_play.map((point) => make("li", {}, point)));
  $("preview").replaceChildren(drawing(form.preview));
  $("main-options").replaceChildren(...form.options.filter((option) => option.choices.length).map(field));
  if (isNewGame) $("more-options").replaceChildren(...form.options.filter((option) => !option.choices.length).map(field));
  for (const { name, value } of form.options) {
    if (focused !== `option-${name}`) $(`option-${name}`).value = options[name] ?? value;
  }
  const stays = (name) => name === "person" || form.agents.includes(name);
  $("seats").replaceChildren(...seatFields(form.agents, form.seats.map((name, seat) => (stays(seats[seat]) ? seats[seat] : name))));
  if (focused) $(focused)?.focus();
}

function field({ name, title, value, choices }) {
  const onchange = async ({ target }) => {
    const { options } = chosen();
    if (target.value.trim()) options[name] = target.value;
    else delete options[name];
    await updateLobby();
    if (name !== "preset" || $("notice").hidden) return;
    delete options.num_players; // a preset may seat fewer
    updateLobby();
  };
  const properties = { id: `option-${name}`, onchange };
  const tag = value.length > LONG_VALUE ? "textarea" : "input";
  const input = choices.length ? select(choices, value, properties) : make(tag, { ...properties, value, spellcheck: false });
  for (const option of input.options ?? []) option.textContent = IN_WORDS[option.value] ?? option.value;
  if (value.includes("\n")) Object.assign(input, { rows: value.split("\n").length, wrap: "off" });
  return make("label", {}, title, input);
}
