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
  const unknown = "No ResourceManager's log here says how this application stands.";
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

function stepsOf(lane) {
  const move = ({ source, target, event }) => [
    el("span.muted", {}, `${source} → `),
    el("strong", {}, target),
    event && el("div.muted.small", {}, `on ${event}`),
  ];
  const columns = [
    { title: "Time", cell: (step) => timeOfDay(step.time), style: "nowrap" },
    { title: "Move", cell: move },
    { title: "Stayed", cell: stayed, style: "amount" },
    { title: "Line", cell: (step) => place(step.file, step.line), style: "roomy" },
  ];
  return [
    el(
      "div.steps",
      {},
      el("h3", {}, "Steps ", el("small", {}, lane.id)),
      new Table(columns, { pageSize: 15 }).show(lane.steps).element,
    ),
    el("div", {}, el("h3", {}, "Path"), litPicture(lane)),
  ];
}

function showApplication(section, app) {
  const lanes = (app.lanes ?? []).map(unpack);
  const chosen = el("div.columns.even", { id: "lane" });
  const choose = (lane) => chosen.replaceChildren(...stepsOf(lane));
  const lacking = (text) =>
    el("p.notice", {}, `${text} For all of it, run `, el("code", {}, `yarnsm explain ${app.id} PATH...`));
  const story = el(
    "div",
    {},
    lanes.length && timeline(lanes, choose),
    app.lanes?.length === 0 && el("p.muted", {}, "These logs show none of its transitions."),
    !app.lanes && lacking("This timeline was left out, to keep the page small."),
    app.partial && lacking("Part of this timeline was left out, to keep the page small."),
  );
  const name = app.name && el("span.muted.title", {}, app.name);
  section.replaceChildren(
    el("header", {}, el("h2.id", {}, app.id), badge(app.outcome), name),
    facts(app),
    el("div.columns", {}, story, causeOf(app)),
  );
  if (lanes.length) {
    section.append(chosen);
    choose(lanes[0]);
  }
  section.hidden = false;
}
