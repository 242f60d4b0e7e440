// One application's attempts and containers as bars on a shared axis.

// A reservation that is given up logs nothing more, so RESERVED is among them.
const ENDINGS = /^(FINISHED|FAILED|KILLED|COMPLETED|EXPIRED|RELEASED|RESERVED|(CSS_)?DONE|C_COMPLETE)$/;
const TICKS = [1, 2, 5, 10, 20, 50, 100, 200, 500]
  .concat([1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].map((seconds) => seconds * 1000))
  .concat([1, 2, 6, 12, 24, 48, 168, 720].map((hours) => hours * 3600000));
const MOST_TICKS = 5;
const ROWS_IN_VIEW = 18;
const ROOM_FOR_OPEN_BARS = 1.2;
const LEGEND = {
  waiting: "starting",
  active: "running",
  over: "ending",
  good: "succeeded",
  warn: "stopped or killed",
  bad: "failed",
};

/** A lane with its steps spelt out. A step has no `next` if the log doesn't show it left. */
function unpack(lane) {
  const steps = lane.steps.map(([order, time, line, ...words]) => {
    const [source, target, event, file, label] = words.map((word) => data.words[word]);
    return { order, time, line, source, target, event, file, label };
  });
  steps.forEach((step, n) => {
    if (steps[n + 1]?.source === step.target) step.next = steps[n + 1];
  });
  return { ...lane, steps };
}

const isOpen = (step) => !step.next && !ENDINGS.test(step.target);

function stayed({ time, next }) {
  return time == null || next?.time == null ? "" : duration(Math.max(0, next.time - time));
}

/** Where each step lies, from 0 to 100: by its time, or by its order where times can't tell. */
function axisOf(steps) {
  const dated = steps.every((step) => step.time != null);
  const timed = dated && steps.some((step) => step.time !== steps[0].time);
  const value = (step) => (timed ? step.time : step.order);
  const start = steps.reduce((least, step) => Math.min(least, value(step)), Infinity);
  const known = steps.reduce((most, step) => Math.max(most, value(step) - start), 1);
  const span = steps.some(isOpen) ? known * ROOM_FOR_OPEN_BARS : known;
  const gap = TICKS.find((tick) => span / tick < MOST_TICKS) ?? span;
  const tickAt = (_, n) => [(100 * n * gap) / span, n ? duration(n * gap) : "0"];
  const reason = dated ? "every step has the same time" : "not every step has a time";
  return {
    at: (step) => (100 * (value(step) - start)) / span,
    ticks: timed ? Array.from({ length: Math.floor(known / gap) + 1 }, tickAt) : [],
    caption: timed ? `from ${dateAndTime(start)}` : `in order, since ${reason}`,
  };
}

function laneName({ id, machine }) {
  const serial = id.match(/^(?:appattempt|container)_.*_0*(\d+)$/)?.[1] ?? id;
  const names = { app: "Application", attempt: `Attempt ${serial}` };
  const isContainer = machine === "container" || machine === "nm-container";
  return isContainer ? `Container ${serial}` : Object.hasOwn(names, machine) ? names[machine] : capitalised(machine);
}

function marks(lane, axis) {
  return lane.steps.map((step, n) => {
    const left = axis.at(step);
    const title = `${step.target} ${stayed(step)}`.trim();
    const tone = toneOf(step.target);
    if (!step.next && !isOpen(step)) {
      // DONE says nothing of how a container ended; the state before it does.
      const how = step.target === "DONE" ? toneOf(step.source).replace(/waiting|active/, tone) : tone;
      return el(`span.end.${how}`, { title, style: `left:${left}%` });
    }
    const following = lane.steps[n + 1];
    const width = Math.max(0, (following ? axis.at(following) : 100) - left);
    const style = `left:${left}%;width:${width}%`;
    if (step.next) return el(`span.stay.${tone}`, { title, style });
    return el(`span.stay.open.${tone}`, { title: `${title}, and no line shows it leaving`, style });
  });
}

/** `choose` is called with the lane that the reader picks. */
function timeline(lanes, choose) {
  const axis = axisOf(lanes.flatMap((lane) => lane.steps));
  const rows = lanes.map((lane, n) => {
    const onNode = lane.machine === "nm-container";
    const paired = onNode && lanes[n - 1]?.id === lane.id;
    const name = paired ? "on its node" : laneName(lane) + (onNode ? ", on its node" : "");
    const onclick = () => {
      rows.forEach((row, other) => row.setAttribute("aria-pressed", other === n));
      choose(lane);
    };
    return el(
      `button.lane.of-${lane.machine.replace(/[^\w-]/g, "-")}${paired ? ".paired" : ""}`,
      { "aria-pressed": n === 0, "aria-label": `${lane.id}, ${lane.machine}`, onclick },
      el("span.name", { title: lane.id }, name),
      el("span.track", {}, marks(lane, axis)),
    );
  });
  const ticks = axis.ticks.map(([left, text]) => el("span", { style: `left:${left}%` }, text));
  const legend = Object.entries(LEGEND).map(([tone, text]) => el(`span.${tone}`, {}, text));
  return el(
    "div.timeline",
    {},
    el("h3", {}, "Timeline ", el("small", {}, axis.caption, lanes.length > ROWS_IN_VIEW && `; scroll for all ${lanes.length} rows`)),
    el("div.lanes", {}, el("div.axis", {}, el("span"), el("span.track", {}, ticks)), rows),
    !OWN_MACHINE && el("div.legend", {}, legend),
  );
}
