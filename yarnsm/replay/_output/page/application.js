// The application that the reader has chosen: its cause, its timeline, and one lane's steps.

const elapsed = ({ start_time: start, finish_time: finish }) =>
  start == null || finish == null ? null : Math.max(0, finish - start);

function facts(app) {
  const known = [
    ["User", app.user],
    ["Queue", app.queue],
    ["State", app.state],
    ["Final status", app.final_status],
    ["Submitted", dateAndTime(app.start_time)],
    ["Took", elapsed(app) != null && duration(elapsed(app))],
  ].filter(([, value]) => value);
  const fact = ([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  return el("dl.facts", {}, known.map(fact));
}

function quotation(file, line, text) {
  return el("li", {}, place(file, line), el("samp", {}, text));
}

function causeOf(app) {
  const { cause } = app;
  const findings = data.findings.filter(
    ({ id }) => id && (id === app.id || app.lanes?.some((lane) => lane.id === id)),
  );
  const log = NOUN === "application" ? "ResourceManager's log" : "line";
  const unknown = `No ${log} here says how this ${NOUN} stands.`;
  const none = app.state ? "These logs show no cause of failure." : unknown;
  const told = cause
    ? [
        el("h3", {}, "Cause ", el("code", {}, cause.kind)),
        el("p.verdict", {}, cause.summary),
        cause.advice && [el("h3", {}, "What to do"), el("p", {}, cause.advice)],
        cause.evidence.length && [
          el("h3", {}, "Evidence"),
          el("ul.evidence", {}, cause.evidence.map((e) => quotation(e.file, e.line, e.text))),
        ],
      ]
    : [el("h3", {}, "Cause"), el("p.muted", {}, none)];
  const found = findings.length && [
    el("h3", {}, "Findings"),
    el("ul.evidence", {}, findings.map((f) => quotation(f.file, f.line, f.message))),
  ];
  return el("div.cause", {}, told.flat(), found);
}

/** A lane's steps with its errors among them, since an event that was refused made no step. */
function stepsOf({ id, steps }) {
  const rows = [...steps];
  for (const error of data.findings.filter((f) => f.id === id && f.severity === "error")) {
    const last = rows.findLastIndex((row) => row.file === error.file && row.line <= error.line);
    const at = last < 0 ? rows.findIndex((row) => row.file === error.file) : last + 1;
    if (at >= 0) rows.splice(at, 0, error);
  }
  const timed = steps.some((step) => step.time != null);
  const columns = [
    timed && { title: "Time", cell: (step) => timeOfDay(step.time), style: "nowrap" },
    { title: "Move", cell: (row) => (row.message ? el("div.prose", {}, badge("error"), " ", row.message) : moveOf(row)) },
    timed && { title: "Stayed", cell: stayed, style: "amount" },
    { title: "Line", cell: (step) => place(step.file, step.line), style: "roomy" },
  ];
  const table = new Table(columns.filter(Boolean), { pageSize: 15 }).show(rows);
  table.turnTo(rows.find((row) => row.message));
  return table.element;
}

function leftOut(app, what) {
  const command = el("code", {}, `yarnsm explain ${app.id} PATH...`);
  return el("p.notice", {}, `${what} was left out, to keep the page small. See `, command);
}

function showApplication(section, app) {
  const lanes = (app.lanes ?? []).map(unpack);
  const [steps, path] = [el("div.steps"), el("div.path")];
  const choose = (lane) => {
    steps.replaceChildren(el("h3", {}, "Steps ", el("small", {}, lane.id)), stepsOf(lane));
    path.replaceChildren(el("h3", {}, "Path ", el("small", {}, lane.id)), litPicture(lane));
  };
  const story = el(
    "div.story",
    {},
    lanes.length && timeline(lanes, choose),
    app.lanes?.length === 0 && el("p.muted", {}, "These logs show none of its transitions."),
    !app.lanes && leftOut(app, "This timeline"),
    app.partial && leftOut(app, "Part of this timeline"),
  );
  const name = app.name && el("span.muted.title", {}, app.name);
  section.replaceChildren(
    el("header", {}, el("h2.id", {}, app.id), badge(app.outcome), name),
    facts(app),
    el("div.columns", {}, el("div.stack", {}, story, path), el("div.stack", {}, causeOf(app), steps)),
  );
  if (lanes.length) choose(lanes[0]);
  section.hidden = false;
}
