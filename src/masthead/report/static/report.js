
for (const sheet of document.querySelectorAll(".sheet")) new MastheadChart(sheet);

if (document.querySelector("#overview")) {
  const svg = document.querySelector("#overview .chart");
  const chart = new MastheadChart(svg);
  const callout = document.querySelector("#callout");
  const cards = new Map([...document.querySelectorAll("article")].map((card) => [card.dataset.id, card]));

  // A copy of the finding's card, over the chart, links to the card itself.
  const choose = (id, go) => {
    const card = cards.get(id);
    chart.choose(id, go);
    callout.hidden = !card;
    if (!card) return;
    const link = Object.assign(document.createElement("a"), { href: `#${card.id}` });
    link.append(...[...card.querySelectorAll("h4, img")].map((part) => part.cloneNode(true)));
    link.querySelector("h4 a").remove();
    callout.replaceChildren(link);
  };
  svg.addEventListener("click", ({ target }) => choose(target.closest("[data-finding]")?.dataset.finding, false));
  document.addEventListener("click", ({ target }) => {
    if (target.matches("article h4 a")) choose(target.closest("article").dataset.id, true);
    if (target.matches("[data-zoom]")) chart.zoom(Number(target.dataset.zoom));
    if (target.matches("#fit")) chart.fit();
  });
  addEventListener("beforeprint", () => chart.fitPaper());
  addEventListener("afterprint", () => chart.fitScreen());
}

addEventListener("beforeprint", () => document.querySelector("details")?.setAttribute("open", ""));
