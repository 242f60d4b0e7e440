// The data, and small makers of elements. Text only ever enters the page as a text node.

const data = JSON.parse(document.getElementById("data").textContent);

const [NOUN, NOUNS] = data.nouns;
const OWN_MACHINE = NOUN === "entity"; // so nothing says which of its states are endings or failures
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** An element, from "tag.class.class", its attributes and on... listeners, and its children. */
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const number = (count) => count.toLocaleString("en");
const nounFor = (count, one, many = `${one}s`) => (count === 1 ? one : many);
const sum = (counts) => counts.reduce((total, count) => total + count, 0);

function dateAndTime(time) {
  return time == null ? "" : new Date(time).toISOString().slice(0, 19).replace("T", " ");
}

function timeOfDay(time) {
  return time == null ? "" : new Date(time).toISOString().slice(11, 23);
}

function duration(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (seconds < 60) return `${Number((milliseconds / 1000).toFixed(1))} s`;
  const parts = [
    [Math.floor(seconds / 86400), "d"],
    [Math.floor(seconds / 3600) % 24, "h"],
    [Math.floor(seconds / 60) % 60, "min"],
    [seconds % 60, "s"],
  ];
  const first = parts.findIndex(([amount]) => amount);
  const shown = parts.slice(first, first + 2).filter(([amount]) => amount);
  return shown.map((part) => part.join(" ")).join(" ");
}

const TONES = [
  [/FAIL|EXPIRED|^error$/, "bad"],
  [/KILL|^warning$/, "warn"],
  [/SUCCE/, "good"],
  [/RUNNING$/, "active"],
  [/FINISH|FINAL|COMPLET|DONE|RELEASED|REMOVING|UNKNOWN|^note$/, "over"],
];

/** The colour of a state, an outcome or a severity. What is none of these is on its way. */
function toneOf(name) {
  return TONES.find(([pattern]) => pattern.test(name))?.[1] ?? "waiting";
}

const badge = (name) => el(`span.badge.${toneOf(name)}`, {}, name);

function place(file, line) {
  const name = el("span", {}, file.split(/[\\/]/).pop());
  return el("span.place", { title: `${file}:${line}` }, name, `:${line}`);
}

/** Buttons of which one is pressed. `choices` are [value, ...label]. */
function chooser(label, choices, choose) {
  const press = (index) => {
    buttons.forEach((button, n) => button.setAttribute("aria-pressed", n === index));
    choose(choices[index][0]);
  };
  const buttons = choices.map(([, ...content], index) =>
    el("button.chip", { "aria-pressed": index === 0, onclick: () => press(index) }, ...content),
  );
  return el("div.chips", { role: "group", "aria-label": label }, buttons);
}

const tally = (count) => el("span.tally", {}, number(count));
