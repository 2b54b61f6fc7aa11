// The threshold explorers: what the reader has chosen, how it shows, and how the address keeps it.

const explorers = Array.from(document.querySelectorAll(".explorer"), (panel) => ({
  panel,
  data: JSON.parse(panel.querySelector("script").textContent),
  wish: {},
}));
const picker = document.querySelector("#shown");
let shown = explorers[0];
let costs;
let axis = "log";
let pendingAddress;

const areCosts = ({ fp, fn }) => fp >= 0 && fn >= 0 && fp + fn > 0 && fp + fn < Infinity;

function writeAddress() {
  clearTimeout(pendingAddress);
  const address = new URLSearchParams({
    ...(picker && { [picker.name]: shown.data.title }),
    ...shown.wish,
    ...((costs.fp !== shown.data.costs.fp || costs.fn !== shown.data.costs.fn) && costs),
    ...(axis !== "log" && { axis }),
  });
  history.replaceState(null, "", `${location.href.split("#")[0]}#${address}`);
}

// What this report does not have is left out, and the page says so.
function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [by, unknown] = [picker?.name ?? "model", []];
  const named = explorers.find(({ data }) => (picker ? data.title : data.score) === address.get(by));
  shown = named ?? explorers[0];
  const given = { ...shown.data.costs };
  for (const name in given) if (address.has(name)) given[name] = numberIn(address.get(name));
  costs = areCosts(given) ? given : shown.data.costs;
  if (costs !== given) unknown.push("fp", "fn");
  const kind = ["goal", "threshold", "rows"].find((name) => address.has(name));
  const wish = kind ? { [kind]: address.get(kind) } : {};
  if (address.has(by) && !named) unknown.push(by, kind);
  else if (!cutFor(shown.data, wish, costs) || (wish.goal === CHEAPEST && costs !== given)) unknown.push(kind);
  shown.wish = unknown.includes(kind) ? {} : wish;
  axis = address.get("axis") === "linear" ? "linear" : "log";
  show();
  document.body.classList.toggle("linked", document.body.matches(".moved"));
  const parts = unknown.filter((name) => address.has(name)).map((name) => `${name}=${address.get(name)}`);
  document.querySelector(".stale").hidden = !parts.length;
  document.querySelector(".stale code").textContent = parts.join(", ");
}

function verdictOn(cut, texts) {
  if (!cut.isCheapest) return cut.remark ?? "";
  const rivals = picker?.name === "model" ? explorers.filter((each) => each !== shown) : [];
  const theirs = rivals.map(({ data }) => `${data.title} ${costText(costAt(data, cheapest(data, costs), costs))}`);
  return (
    `At ${costs.fp} per false alarm and ${costs.fn} per miss, the cheapest cut costs ${texts.cost} ` +
    `in all on these rows.${theirs.length ? ` The others at their cheapest: ${theirs.join("; ")}.` : ""}`
  );
}

// Show the chosen cut wherever the page speaks of it. The field being `edited` keeps what is typed.
function show(edited) {
  const { panel, data, wish } = shown;
  const cut = cutFor(data, wish, costs);
  const { position } = cut;
  const texts = textsOf(data, cut, costs);
  explorers.forEach((each) => (each.panel.hidden = each !== shown));
  if (picker) picker.selectedIndex = explorers.indexOf(shown);
  for (const cell of document.querySelectorAll("[data-show]")) {
    if ((cell.closest(".explorer") ?? panel) === panel) cell.textContent = texts[cell.dataset.show] ?? "";
  }
  for (const bar of panel.querySelectorAll("[data-bar]")) {
    const text = texts[bar.dataset.bar];
    bar.style.width = `${Math.max(parseFloat(text) * (text.endsWith("%") ? 1 : 100) || 0, 0)}%`;
  }
  for (const plot of panel.querySelectorAll(".plot")) {
    const { x, y } = data.places[plot.dataset.plot];
    plot.style.setProperty("--x", `${x[position]}%`);
    if (y) plot.style.setProperty("--y", `${y[position]}%`);
    plot.classList.toggle("undefined", y?.[position] === null);
  }
  for (const button of panel.querySelectorAll("[data-goal]")) {
    button.setAttribute("aria-pressed", button.dataset.goal === cut.named?.key);
  }
  panel.querySelector(".find").setAttribute("aria-pressed", Boolean(cut.isCheapest));
  const fields = { ...costs, threshold: texts.threshold, rows: plainNumber(texts.rows ?? texts.flagged) };
  for (const field of panel.querySelectorAll("[data-field]")) {
    if (field !== edited) field.value = fields[field.dataset.field];
  }
  const slider = panel.querySelector("input[type=range]");
  slider.value = turned(position);
  slider.style.setProperty("--filled", `${(100 * slider.value) / slider.max}%`);
  slider.setAttribute("aria-valuetext", `${texts.threshold}: ${texts.tp} true and ${texts.fp} false positives`);
  panel.querySelector(".verdict").textContent = verdictOn(cut, texts);
  panel.classList.toggle("nobody", texts.threshold === NOBODY);
  document.body.classList.toggle("linear", axis === "linear");
  document.body.classList.toggle("moved", cut.named !== explorers[0].data.named[0]);
  const methods = document.querySelector(".methods").textContent;
  for (const source of document.querySelectorAll("[data-key]")) source.hidden = !methods.includes(source.dataset.key);
}

// Positions run from strict to lenient, but the slider always runs from low scores to high.
function turned(index) {
  return shown.data.descending ? shown.data.text.threshold.length - 1 - index : index;
}

function choose(wish, edited) {
  shown.wish = wish;
  show(edited);
  writeAddress();
}

// Browsers allow few changes of the address in a second, so during a drag it waits.
function drag(wish) {
  shown.wish = wish;
  show();
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(writeAddress, 200);
}

const wishAt = (position) => ({ threshold: shown.data.text.threshold[position] });

function nearest(plot, event) {
  const box = plot.getBoundingClientRect();
  const across = (100 * (event.clientX - box.left)) / box.width;
  const down = (100 * (event.clientY - box.top)) / box.height;
  const { x, y } = shown.data.places[plot.dataset.plot];
  const distances = x.map((_, at) =>
    y?.[at] === null ? Infinity : Math.hypot(x[at] - across, y ? y[at] - down : 0),
  );
  return distances.indexOf(Math.min(...distances));
}

// Act on a field, or else say what is wrong with it.
function readField(field) {
  const [name, text] = [field.dataset.field, field.value.trim()];
  const isStop = name === "threshold" && shown.data.text.threshold.includes(text);
  if (isStop) return choose({ threshold: text }, field);
  // No one flags a fraction of a row, so there "1,000" is a thousand.
  const numbers = name === "rows" && readings(text).length > 1 ? [Math.max(...readings(text))] : readings(text);
  if (numbers.length > 1) {
    const [small, large] = numbers.sort((a, b) => Math.abs(a) - Math.abs(b));
    return `Is that ${large} or ${small}? Type ${large} or ${small.toFixed(4)}.`;
  }
  const [number] = numbers;
  if (name === "rows") return number >= 0 ? choose({ rows: String(number) }, field) : "Enter a number of rows.";
  if (name === "threshold") {
    if (atThreshold(shown.data, String(number))) return choose({ threshold: String(number) }, field);
    return `Enter a threshold such as ${shown.data.text.threshold[1]}.`;
  }
  if (!areCosts({ ...costs, [name]: number })) return "Enter two costs of zero or more, not both zero.";
  costs = { ...costs, [name]: number };
  return choose({ goal: CHEAPEST }, field);
}

function save() {
  const text = fileOf(shown.data, cutFor(shown.data, shown.wish, costs), costs);
  const file = new Blob([text], { type: "application/json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "cutoff.json" }).click();
}

async function copyLink({ target }) {
  writeAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Link copied";
  } catch {
    target.textContent = "Copy the address bar";
  }
  setTimeout(() => (target.textContent = "Copy link"), 3000);
}

for (const { panel } of explorers) {
  const on = (selector, type, act) => panel.querySelectorAll(selector).forEach((each) => each.addEventListener(type, act));
  const read = ({ target }) => {
    const fault = readField(target);
    if (fault) panel.querySelector(".verdict").textContent = fault;
  };
  // The browser moves the slider under a finger at once, and cancels if the finger then scrolls.
  let beforeTouch;
  on("[type=range]", "pointerdown", () => (beforeTouch = shown.wish));
  on("[type=range]", "pointercancel", () => choose(beforeTouch));
  on("[type=range]", "input", ({ target }) => drag(wishAt(turned(target.valueAsNumber))));
  panel.querySelectorAll(".plot").forEach((plot) => follow(plot, (event) => drag(wishAt(nearest(plot, event)))));
  for (const end of ["pointerup", "keyup"]) on("[type=range], .plot", end, writeAddress);
  on("[data-goal]", "click", ({ target }) => choose({ goal: target.dataset.goal }));
  on("[data-field]", "input", read);
  on("[data-field]", "keydown", (event) => event.key === "Enter" && read(event));
  on(".find", "click", () => choose({ goal: CHEAPEST }));
  on(".axis", "click", ({ target }) => {
    axis = target.dataset.axis;
    choose(shown.wish);
    panel.querySelector(`.${axis} .axis`).focus();
  });
  on(".save", "click", save);
  on(".link", "click", copyLink);
}

// A goal or a number of rows means the same for every score, but a threshold does not.
picker?.addEventListener("change", () => {
  const { wish } = shown;
  shown = explorers[picker.selectedIndex];
  const carries = (wish.rows || (wish.goal && wish.goal !== "own")) && cutFor(shown.data, wish, costs);
  choose(carries ? wish : shown.wish);
});

if (shown) {
  readAddress();
  addEventListener("hashchange", readAddress);
}
