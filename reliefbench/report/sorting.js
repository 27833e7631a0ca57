// A click on a heading sorts its table, and a second reverses it. Empty cells stay last.
for (const heading of document.querySelectorAll("table.sorts thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const way = heading.ariaSort === "ascending" ? -1 : 1;
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const order = heading.classList.contains("number")
      ? (a, b) => parseFloat(a) - parseFloat(b)
      : new Intl.Collator(undefined, { numeric: true }).compare;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = way > 0 ? "ascending" : "descending";
    body.append(...[...body.rows].sort((a, b) => !text(a) - !text(b) || way * order(text(a), text(b))));
  });
}
