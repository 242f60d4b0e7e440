// A table that can be sorted and paged. Only one page is ever in the document.

/** Each column is {title, cell, key, style}; one with a `key` can be sorted by it. */
class Table {
  constructor(columns, { pageSize, empty, decorate = () => {} }) {
    Object.assign(this, { columns, pageSize, empty, decorate, rows: [], first: 0, order: null });
    this.headings = columns.map((column) => this.heading(column));
    this.body = el("tbody");
    this.pager = el("div.pager");
    this.range = el("span", { role: "status" });
    this.back = el("button.chip", { onclick: () => this.turn(-1) }, "Previous");
    this.next = el("button.chip", { onclick: () => this.turn(1) }, "Next");
    this.pager.append(this.range, this.back, this.next);
    const table = el("table", {}, el("thead", {}, el("tr", {}, this.headings)), this.body);
    this.element = el("div", {}, el("div.scroller", {}, table), this.pager);
  }

  heading(column) {
    const sort = () => {
      const descending = this.order?.column === column && !this.order.descending;
      this.order = { column, descending };
      this.headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      this.show(this.rows);
    };
    const title = column.key ? el("button", { onclick: sort }, column.title) : column.title;
    const heading = el("th", { scope: "col", class: column.style ?? "" }, title);
    return heading;
  }

  show(rows) {
    this.rows = this.order ? sorted(rows, this.order.column.key, this.order.descending) : rows;
    this.first = 0;
    this.draw();
    return this;
  }

  turn(pages) {
    this.first += pages * this.pageSize;
    this.draw();
  }

  turnTo(row) {
    const index = this.rows.indexOf(row);
    if (index >= 0) this.first = index - (index % this.pageSize);
    this.draw();
  }

  draw() {
    const { first, rows, columns } = this;
    const page = rows.slice(first, first + this.pageSize);
    const nothing = el("tr", {}, el("td.empty", { colspan: columns.length }, this.empty));
    this.body.replaceChildren(...(page.length ? page.map((row) => this.line(row)) : [nothing]));
    this.pager.hidden = rows.length <= this.pageSize;
    this.range.textContent = `${number(first + 1)}–${number(first + page.length)} of ${number(rows.length)}`;
    this.back.disabled = first === 0;
    this.next.disabled = first + page.length === rows.length;
  }

  line(row) {
    const cells = this.columns.map(({ cell, style = "" }) => el("td", { class: style }, cell(row)));
    const line = el("tr", {}, cells);
    this.decorate(line, row);
    return line;
  }
}

const collator = new Intl.Collator("en", { numeric: true });

/** Rows with no key come last in either direction. */
function sorted(rows, key, descending) {
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  const known = rows.filter((row) => key(row) != null);
  known.sort((a, b) => compare(key(a), key(b)) * (descending ? -1 : 1));
  return known.concat(rows.filter((row) => key(row) == null));
}

/** A box that calls `search` with a test for text that has all of its words. */
function searchBox(placeholder, search) {
  const oninput = ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    search((text) => words.every((word) => text.includes(word)));
  };
  return el("input", { type: "search", placeholder, "aria-label": placeholder, oninput });
}

const searchable = (...texts) => texts.filter(Boolean).join("\n").toLowerCase();
