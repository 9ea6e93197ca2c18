// The weights of Sphinx's search. Someone who types a name wants its reference page before any passing mention.
var Scorer = {
  objNameMatch: 100,
  objPartialMatch: 20,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  score([page, title, , , score]) {
    const query = new URLSearchParams(location.search).get("q")?.trim().toLowerCase();
    const isItsPage = page.startsWith("reference/") && title.toLowerCase() === query;
    return isItsPage ? score + 1000 : score;
  },
};
