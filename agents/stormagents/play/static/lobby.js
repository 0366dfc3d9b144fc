// The form that starts a game.

import { $, chosenSeats, drawing, make, notify, reporting, request, seatFields, select } from "./page.js";

const LONG_VALUE = 16;
let game;
let options; // only those that the person set, as text, so that the rest follow the preset
let latest = 0;
let updated = Promise.resolve();

export function prepareLobby(first) {
  ({ game, options } = first);
  $("seed").value = first.seed;
  for (const { id, name } of first.games) {
    const onchange = () => {
      [game, options] = [id, id === first.game ? { ...first.options } : {}];
      updateLobby();
    };
    const radio = make("input", { type: "radio", name: "game", value: id, checked: id === game, onchange });
    $("games").append(make("label", {}, radio, name));
  }
  options = { ...options };
}

export function updateLobby() {
  updated = reporting(update)();
  return updated;
}

export async function chosenGame() {
  await updated;
  return { game, options, seats: chosenSeats($("seats")), seed: $("seed").value };
}

async function update() {
  const ticket = ++latest;
  const form = await request("lobby", { game, options });
  if (ticket !== latest) return;
  notify();
  const isNewGame = $("lobby").dataset.game !== game;
  const before = isNewGame ? [] : chosenSeats($("seats"));
  const stays = (name) => name === "person" || form.agents.includes(name);
  const focused = document.activeElement.id;
  $("lobby").dataset.game = game;
  $("summary").textContent = form.summary;
  $("primer").replaceChildren(...form.how_to_play.map((point) => make("li", {}, point)));
  $("preview").replaceChildren(drawing(form.preview));
  $("main-options").replaceChildren(...form.options.filter((option) => option.choices.length).map(field));
  if (isNewGame) $("more-options").replaceChildren(...form.options.filter((option) => !option.choices.length).map(field));
  for (const { name, value } of form.options) {
    if (!(name in options) && focused !== `option-${name}`) $(`option-${name}`).value = value;
  }
  const seats = form.seats.map((name, seat) => (stays(before[seat]) ? before[seat] : name));
  $("seats").replaceChildren(...seatFields(form.agents, seats));
  if (focused) $(focused)?.focus();
}

function field({ name, value, choices }) {
  const onchange = ({ target }) => {
    if (name === "preset") options = {};
    if (target.value.trim()) options[name] = target.value;
    else delete options[name];
    updateLobby();
  };
  const properties = { id: `option-${name}`, onchange };
  const tag = value.length > LONG_VALUE ? "textarea" : "input";
  const input = choices.length ? select(choices, value, properties) : make(tag, { ...properties, value, spellcheck: false });
  if (value.includes("\n")) Object.assign(input, { rows: value.split("\n").length, wrap: "off" });
  return make("label", {}, name === "num_players" ? "players" : name, input);
}
