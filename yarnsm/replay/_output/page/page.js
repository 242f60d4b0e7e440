// The page from top to bottom. The address's fragment names the chosen application.

const section = (id) => document.getElementById(id);
const link = (app) => `#id=${encodeURIComponent(app.id)}`;
const anchor = (id) => el("a.id", { href: link({ id }), title: id }, id);
const OUTCOME = OWN_MACHINE ? "State" : "Outcome";

function retitle(id, title) {
  for (const each of document.querySelectorAll(`#${id} h2, nav [href="#${id}"]`)) each.textContent = title;
}

function showSummary() {
  const { outcomes, severities } = data;
  const figure = (count = 0, nouns, tone) =>
    el(`div.figure${count && tone ? `.${tone}` : ""}`, {}, el("b", {}, number(count)), nounFor(count, ...nouns));
  const ended = (outcome, label, tone) => figure(outcomes[outcome], [label, label], tone);
  section("summary").append(
    figure(sum(Object.values(outcomes)), data.nouns.map(capitalised)),
    ...(OWN_MACHINE ? [] : [ended("FAILED", "Failed", "bad"), ended("KILLED", "Killed", "warn")]),
    figure(data.checked, ["Transition"]),
    figure(severities.error, ["Error"], "bad"),
    figure(severities.warning, ["Warning"], "warn"),
  );
  section("omissions").hidden = !data.omissions.length;
  section("omissions").querySelector("ul").append(...data.omissions.map((text) => el("li", {}, text)));
}

function showFindings(card) {
  if (!data.findings.length) {
    card.firstChild.append(el("span.muted", {}, "None."));
    return;
  }
  const columns = [
    { title: "Severity", cell: (finding) => badge(finding.severity) },
    { title: "Kind", cell: (finding) => finding.kind, key: (f) => f.kind, style: "nowrap roomy" },
    { title: "What", cell: (finding) => finding.message, style: "prose" },
    { title: "Line", cell: ({ file, line }) => place(file, line), style: "roomy" },
  ];
  const table = new Table(columns, { pageSize: 5, empty: "No finding matches." });
  const text = (f) => searchable(f.severity, f.kind, f.message, f.file);
  const search = (matches) => table.show(data.findings.filter((f) => matches(text(f))));
  card.firstChild.append(searchBox("Search findings", search));
  card.append(table.show(data.findings).element);
}

/** Each value of `key` with the number of applications that have it, the commonest first. */
function grouped(key) {
  const counts = new Map();
  for (const value of data.applications.map(key).filter(Boolean)) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort(([, a], [, b]) => b - a);
}

function applicationColumns() {
  const plain = (title, key, style) => ({ title, key, cell: key, style });
  const took = (app) => elapsed(app) != null && duration(elapsed(app));
  const name = (app) => app.name && el("span", { title: app.name }, app.name);
  const columns = [
    { title: "Id", key: (app) => app.id, cell: (app) => anchor(app.id) },
    { title: OUTCOME, key: (app) => app.outcome, cell: (app) => badge(app.outcome) },
    plain("Cause", (app) => app.cause?.kind, "nowrap roomy"),
    { title: "Name", key: (app) => app.name, cell: name, style: "clipped roomy" },
    plain("User", (app) => app.user, "clipped wide"),
    plain("Queue", (app) => app.queue, "clipped wide"),
    {
      title: "Submitted",
      key: (app) => app.start_time,
      cell: (app) => dateAndTime(app.start_time),
      style: "nowrap wide",
    },
    { title: "Took", key: elapsed, cell: took, style: "amount wide" },
  ];
  return columns.filter(({ key }) => data.applications.some((app) => key(app) != null));
}

function showApplications(card) {
  const { applications } = data;
  retitle("applications", capitalised(NOUNS));
  if (!applications.length) {
    card.firstChild.append(el("span.muted", {}, "None."));
    return;
  }
  let current = null;
  const decorate = (line, app) => {
    line.classList.add("choice");
    line.setAttribute("aria-current", app === current);
    line.addEventListener("click", () => (location.hash = link(app)));
  };
  const empty = `No ${NOUN} matches.`;
  const table = new Table(applicationColumns(), { pageSize: 10, empty, decorate });
  const texts = applications.map((a) =>
    searchable(a.id, a.name, a.user, a.queue, a.state, a.outcome, a.cause?.kind, a.cause?.summary),
  );
  const wanted = { matches: () => true, outcome: null, cause: null };
  const filterBy = (name) => (value) => {
    wanted[name] = value;
    const { matches, outcome, cause } = wanted;
    const fits = (app, n) =>
      (!outcome || app.outcome === outcome) && (!cause || app.cause?.kind === cause) && matches(texts[n]);
    table.show(applications.filter(fits));
  };
  const chips = (label, all, groups, name) => {
    const choices = groups.map(([value, count]) => [value, value, tally(count)]);
    return chooser(label, [[null, all], ...choices], filterBy(name));
  };
  const causes = grouped((app) => app.cause?.kind);
  card.firstChild.append(
    chips(OUTCOME, "All", grouped((app) => app.outcome), "outcome"),
    searchBox(`Search ${NOUNS}`, filterBy("matches")),
  );
  if (causes.length && applications.length > table.pageSize) {
    card.append(el("div.filters", {}, chips("Cause", "Any cause or none", causes, "cause")));
  }
  card.append(table.show(applications).element);

  const choose = (app) => {
    current = app;
    showApplication(section("application"), app);
  };
  const follow = () => {
    const app = applications.find((each) => link(each) === location.hash);
    if (!app) return;
    choose(app);
    table.turnTo(app);
    section("application").firstChild.scrollIntoView({ block: "nearest" });
  };
  addEventListener("hashchange", follow);
  const firstPage = applications.slice(0, table.pageSize);
  choose(firstPage.find((app) => app.cause) ?? applications[0]);
  table.draw();
  follow();
}

/** An id, as a link if it is that of an application on this page. */
const mention = (id) => (data.applications.some((app) => app.id === id) ? anchor(id) : el("code", {}, id));

function showTable(card, rows, columns) {
  card.hidden = !rows.length;
  card.append(new Table(columns, { pageSize: 10 }).show(rows).element);
}

function showCluster() {
  const seconds = (amount) => duration(Math.round(amount * 1000));
  const example = ([, kind, id, summary]) => [
    el("strong", {}, kind),
    el("span.tally", {}, mention(id)),
    el("div", {}, summary),
  ];
  document.querySelector('nav [href="#failures"]').hidden = !data.failures.length;
  showTable(section("failures"), data.failures, [
    { title: "Count", cell: ([count]) => number(count), style: "amount" },
    { title: "Cause, and the first with it", cell: example, style: "prose" },
  ]);
  showTable(section("stuck"), data.stuck, [
    { title: "Id", cell: (entry) => mention(entry.id), style: "nowrap" },
    { title: "State", cell: (entry) => badge(entry.state), style: "roomy" },
    { title: "For", cell: (entry) => seconds(entry.seconds), style: "amount" },
    { title: "Line", cell: ({ file, line }) => place(file, line), style: "roomy" },
  ]);
  const ranks = { p50: "Median", p90: "90th percentile", p99: "99th percentile", max: "Longest" };
  showTable(section("delays"), data.delays, [
    { title: "Stage", cell: (delay) => delay.stage },
    { title: "Count", cell: (delay) => number(delay.count), style: "amount" },
    ...Object.entries(ranks).map(([rank, title]) => ({
      title,
      cell: (delay) => seconds(delay[rank]),
      style: rank.startsWith("p9") ? "amount roomy" : "amount",
    })),
  ]);
}

function showFiles(card) {
  const use = ({ skipped, checked_against: tables }) =>
    skipped ? el("span.muted", {}, `Passed over: ${skipped}`) : tables.join("; ") || "Read; it has no transition";
  const columns = [
    { title: "File", cell: (entry) => entry.file, style: "prose file" },
    { title: "Checked against", cell: use, style: "prose" },
  ];
  card.firstChild.append(el("span.muted", {}, `${number(data.inputs.length)} ${nounFor(data.inputs.length, "file")}`));
  showTable(card, data.inputs, columns);
}

showSummary();
showFindings(section("findings"));
showApplications(section("applications"));
showCluster();
showTransitions(section("transitions"));
showFiles(section("files"));
