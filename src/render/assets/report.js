// A run's page: the verdict, then the table and the profiles.

const OUTCOMES = {
  pass: { tone: "good", mark: "✓", word: "Passed" },
  inconclusive: { tone: "warn", mark: "?", word: "Inconclusive" },
  fail: { tone: "bad", mark: "✕", word: "Failed" },
  error: { tone: "bad", mark: "!", word: "Error" },
};

function failureLines({ message, command, output }) {
  const log = [command && `$ ${command}`, output].filter(Boolean).join("\n");
  return [element("p", {}, message), log && element("pre", {}, log)];
}

// On a narrow screen, the notes of a failed run start folded, so that the first screen shows what failed.
function notesOf(links) {
  const parts = [noteList(data.notes), links];
  const folds = data.outcome === "fail" && data.benchmarks.length > 0 && matchMedia("(max-width: 60rem)").matches;
  if (!folds || data.notes.length + links.length === 0) return parts;
  const titles = [data.notes.length > 0 && counted(data.notes.length, "note"), links.length > 0 && counted(links.length, "profile")];
  const notes = element("details", { id: "notes" }, element("summary", {}, titles.filter(Boolean).join(" and ")), parts);
  addEventListener("beforeprint", () => (notes.open = true));
  return notes;
}

function showSummary(links) {
  const { tone, mark, word } = OUTCOMES[data.outcome];
  byId("summary").classList.add(tone);
  setChildren(byId("summary"),
    element("div", { class: "verdict" },
      element("span", { class: "seal", role: "img", "aria-label": word, title: word }, mark),
      element("h1", {}, data.headline),
      data.circumstances && factLine(data.circumstances.split(" · ").map(sentence))),
    data.failure && failureLines(data.failure),
    data.acceptedBy && element("p", {}, "Accepted by ", code(data.acceptedBy), data.acceptedReason && `: ${data.acceptedReason}`),
    notesOf(links),
    data.reproduce && data.outcome !== "pass" &&
      element("details", {}, element("summary", {}, "How to reproduce this run"), element("pre", {}, data.reproduce)));
}

function profileLink(profile, card) {
  const go = () => card.querySelector("h2").focus();
  return element("p", {}, element("button", { type: "button", class: "bare link", onclick: go },
    "Where the time went in ", code(profile.path), " ↓"));
}

const profiles = data.profiles.filter(({ hotspots, stacks }) => hotspots.length + stacks.length > 0);
const profileCards = profiles.map(profileCard);
showSummary(data.benchmarks.length > 5 ? profiles.map((profile, i) => profileLink(profile, profileCards[i])) : []);
if (data.benchmarks.length > 0) showTable();
fill(document.querySelector("main"), {}, profileCards);
reveal(document.querySelector(".profile:has(.zoomed) .controls") ?? document.querySelector("tbody:has(> .detail)"));
