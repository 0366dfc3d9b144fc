// Hints, and the look inside an agent. Nothing that is shown outlasts the position or the agent that it is about.

import { $, drawing, make, reporting, requestAbout, small } from "./page.js";
import { mark } from "./show.js";

const MOST_OPINIONS = 10;
let wanted = null; // the latest view, and the agent that is asked about it

const about = ({ view, agent }, what) => requestAbout(view, `/${what}`, null, { agent, at: view.at });

export function offerAdvisers(view) {
  $("adviser").replaceChildren(...view.agents.map((name) => make("option", { value: name }, name)));
  $("adviser").value = view.adviser;
}

export async function hint() {
  const asked = wanted;
  const { opinions: [best], plan } = await about(asked, "opinions");
  if (wanted !== asked) return;
  $("advice").textContent = `${asked.agent} suggests: ${plan}.`;
  mark(best.name, "hinted");
}

export function lookInside(view = wanted.view) {
  const agent = $("adviser").value;
  if (view !== wanted?.view || agent !== wanted.agent) {
    wanted = { view, agent };
    $("advice").textContent = "";
    for (const element of document.querySelectorAll(".hinted")) element.classList.remove("hinted");
  }
  showOpinions({ opinions: [], remark: "Thinking…" });
  showProspects({ caption: "", now: [] });
  for (const fetcher of fetchers) fetcher();
}

/** Fetches one part for the latest view. While it is being worked out, the views in between are passed over. */
function fetcherOf(what, showAnswer) {
  let working = false;
  return reporting(async () => {
    if (working) return;
    working = true;
    try {
      for (let done = false; !done && $("inside").open && !wanted.view.is_covered; ) {
        const asked = wanted;
        const answer = await about(asked, what).catch((error) => {
          if (wanted === asked) throw error;
        });
        if (wanted === asked && $("inside").open) showAnswer(answer);
        done = wanted === asked && answer.is_whole !== false;
      }
    } finally {
      working = false;
    }
  });
}

const fetchers = [fetcherOf("opinions", showOpinions), fetcherOf("prospects", showProspects)];

const percent = (probability) => `${(100 * probability).toFixed(0)}%`;

function noteOnButtons(opinions) {
  for (const button of document.querySelectorAll("#moves .move")) {
    const { probability = null, cost = null } = opinions.find(({ name }) => name === button.value) ?? {};
    const facts = [probability !== null && `the agent plays it ${percent(probability)}`, cost !== null && `true cost ${cost.toFixed(2)}`];
    if (facts.some(Boolean)) button.dataset.opinion = ` ${facts.filter(Boolean).join(", ")}`;
    else delete button.dataset.opinion;
  }
}

function showOpinions({ opinions, remark }) {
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
  $("remark").textContent = remark;
  noteOnButtons(opinions);
}

function showProspects({ caption, now, graph }) {
  const whose = (seat) => (now.length > 1 ? small(wanted.view.tokens[seat], "token") : "The team: ");
  $("caption").textContent = caption;
  $("prospects").replaceChildren(...now.map((amount, seat) => make("span", { title: `Player ${seat}` }, whose(seat), amount)));
  $("graph").replaceChildren(...(graph ? [drawing(graph)] : []));
}
