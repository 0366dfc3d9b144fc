// Hints, and the look inside an agent.

import { $, drawing, make, reporting, request } from "./page.js";
import { mark } from "./show.js";

const MOST_OPINIONS = 10;
let wanted = null; // the latest view. While one is being worked out, those in between are passed over.
let working = false;

const about = (view, what) =>
  request(`tables/${view.id}/${what}?${new URLSearchParams({ agent: $("adviser").value, at: view.at })}`);

export function offerAdvisers(view) {
  $("adviser").replaceChildren(...view.agents.map((name) => make("option", { value: name }, name)));
  $("adviser").value = view.adviser;
}

export async function hint(view) {
  const { opinions: [best], plan } = await about(view, "opinions");
  if (wanted !== view) return;
  $("advice").textContent = `${$("adviser").value} suggests: ${plan}.`;
  mark(best.name, "hinted");
}

export const lookInside = reporting(async (view = wanted) => {
  wanted = view;
  noteOnButtons([]);
  if (working || !$("inside").open) return;
  working = true;
  $("inside").ariaBusy = "true";
  const adviser = $("adviser").value;
  try {
    const { opinions } = await about(view, "opinions");
    showOpinions(opinions);
    if (wanted === view && $("inside").open) noteOnButtons(opinions);
    showProspects(view, await about(view, "prospects"));
  } catch (error) {
    if (wanted === view) throw error;
  } finally {
    working = false;
    $("inside").ariaBusy = "false";
  }
  if (wanted !== view || adviser !== $("adviser").value) lookInside();
});

const percent = (probability) => `${(100 * probability).toFixed(0)}%`;

function noteOnButtons(opinions) {
  for (const button of document.querySelectorAll("#moves .move")) {
    const { probability = null, cost = null } = opinions.find(({ name }) => name === button.value) ?? {};
    const facts = [probability !== null && `the agent plays it ${percent(probability)}`, cost !== null && `true cost ${cost.toFixed(2)}`];
    if (facts.some(Boolean)) button.dataset.opinion = ` ${facts.filter(Boolean).join(", ")}`;
    else delete button.dataset.opinion;
  }
}

function showOpinions(opinions) {
  const row = (tag, ...cells) => make("tr", {}, ...cells.filter(Boolean).map((cell) => make(tag, {}, ...[cell].flat())));
  const rows = opinions.slice(0, MOST_OPINIONS).map(({ label, probability, cost }, rank) => {
    const chance = probability === null
      ? [rank ? "" : "chosen"]
      : [make("meter", { value: probability, ariaHidden: "true" }), make("span", {}, percent(probability))];
    return row("td", label, chance, cost !== null && cost.toFixed(2));
  });
  const title = opinions.length > rows.length ? `${rows.length} of ${opinions.length} moves` : "Move";
  const head = rows.length ? [row("th", title, "Probability", opinions[0].cost !== null && "True cost")] : [];
  $("opinions").replaceChildren(...head, ...rows);
}

function showProspects(view, { caption, now, graph }) {
  const whose = (seat) => (now.length > 1 ? drawing(view.tokens[seat], "token") : "The team: ");
  $("caption").textContent = caption;
  $("prospects").replaceChildren(...now.map((amount, seat) => make("span", { title: `Player ${seat}` }, whose(seat), amount)));
  $("graph").replaceChildren(drawing(graph));
}
