// The diagrams are drawn beforehand, and wait in <template> elements.

function picture(kind, machine) {
  const drawn = document.getElementById(`${kind}-${machine}`).content.cloneNode(true);
  return el("div.picture", {}, drawn);
}

/** A lane's machine, with the states and arrows that it went through lit. */
function litPicture({ machine, steps }) {
  const figure = picture("path", machine);
  const visited = new Set(steps.flatMap((step) => [step.source, step.target]).flatMap((state) => state.split(" + ")));
  for (const box of figure.querySelectorAll("[data-state]")) {
    box.classList.toggle("lit", visited.has(box.dataset.state));
  }
  for (const arrow of figure.querySelectorAll("[data-source]")) {
    const { source, target } = arrow.dataset;
    const taken = steps.filter((step) => step.source === source && step.target === target);
    if (!taken.length) continue;
    arrow.classList.add("lit");
    arrow.parentNode.append(arrow); // arrows share lanes, so the lit ones go on top
    const labels = arrow.querySelectorAll("text:not([text-anchor])");
    const own = [...new Set(taken.map((step) => step.label))]; // a job's; they go nearest the arrow
    labels.forEach((label, n) => {
      if (own[0]) label.textContent = own.at(n - labels.length) ?? "";
      else label.classList.toggle("other", labels.length > 1 && !taken.some((step) => step.event === label.textContent));
    });
  }
  return figure;
}

function moveOf({ source, target, event, label }) {
  return [
    el("span.muted", {}, `${source} → `),
    el("strong", {}, target),
    event && el("div.muted.small", {}, label || NOUN === "job" ? event : `on ${event}`),
  ];
}

function arcTable(machine) {
  const arcs = data.arcs
    .filter(([name]) => name === machine)
    .map(([, source, event, target, count]) => ({ source, event, target, count }));
  const bar = ({ count }) => el("span.share", { style: `width:${(100 * count) / arcs[0].count}%` });
  const columns = [
    { title: "Move", cell: moveOf },
    { title: "Times", cell: (arc) => number(arc.count), style: "amount" },
    { title: "", cell: bar, style: "shares roomy" },
  ];
  return el("div.steps", {}, new Table(columns, { pageSize: 20 }).show(arcs).element);
}

function showTransitions(section) {
  const machines = Object.entries(data.transitions).filter(([, count]) => count);
  if (!machines.length) {
    section.append(el("p.empty", {}, "These logs show no transition."));
    return;
  }
  let [[machine]] = machines;
  const frame = el("div.columns");
  const whole = el("input", { type: "checkbox", onchange: () => draw() });
  const draw = () => {
    frame.classList.toggle("single", whole.checked);
    const parts = whole.checked ? [] : [arcTable(machine)];
    frame.replaceChildren(...parts, picture(whole.checked ? "whole" : "taken", machine));
  };
  const choices = machines.map(([name, count]) => [name, name, tally(count)]);
  const choose = (name) => {
    machine = name;
    draw();
  };
  section.firstChild.append(
    chooser("Machine", choices, choose),
    el("label.option", {}, whole, "Whole chart"),
  );
  if (NOUN === "job") {
    retitle("transitions", "Steps");
    section.append(el("p.empty", {}, "A step of a job is made of one or more of the transitions that were checked."));
  }
  section.append(frame);
  draw();
}
