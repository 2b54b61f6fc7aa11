// From what a reader asks for to one of the stops that Python computed, and that stop's texts.
//
// A wish is one of {goal}, {threshold} or {rows}, as in the page's address. A cut is a `position`,
// with the `named` cut that has a button there, or a typed `threshold` of the same counts.

const CHEAPEST = "cheapest";
const NOBODY = "flag nobody";

const plainNumber = (text) => Number(text.replace(/,|about/g, ""));
const costText = (cost) =>
  cost.toLocaleString("en-US", cost < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 });
const costAt = ({ files: { columns } }, position, costs) =>
  costs.fp * columns.fp[position] + costs.fn * columns.fn[position];
// Unlike Number, it finds none in "" or "0x1f".
const numberIn = (text) => (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN);

// Among equally cheap cuts the strictest wins, unless another finds more at no more alarms.
function cheapest(data, costs) {
  const alarms = data.files.columns.fp;
  return data.corners.reduce((best, position) => {
    const isCheaper = costAt(data, position, costs) < costAt(data, best, costs) * (1 - 1e-14);
    return isCheaper || alarms[position] === alarms[best] ? position : best;
  });
}

function atThreshold(data, text) {
  const named = data.named.find((cut) => cut.text.threshold === text);
  if (named) return { position: named.position, named };
  const position = data.text.threshold.indexOf(text);
  if (position >= 0) return { position };
  let typed = numberIn(text);
  // Beyond 2^53 a typed number has lost digits.
  if (!(Math.abs(typed) < 2 ** 53) || data.isOrdinal) return null;
  if (data.unit === "log probability" && typed > 0) typed = Math.log(typed);
  const { last, beyond } = data.gaps;
  const flags = (score) => (data.descending ? Number(score) >= typed : Number(score) <= typed);
  const found = last.findLastIndex((score, at) => !at || flags(score));
  const isExact = !flags(beyond[found] ?? last[found + 1]);
  if (!isExact) return { position: found, remark: `${text} is not a stop. This is the next stricter one.` };
  if (!found) return { position: 0, remark: `No score reaches ${text}.` };
  return { position: found, threshold: String(typed) };
}

function atRows(data, most) {
  const flagged = (data.text.rows ?? data.text.flagged).map(plainNumber);
  const position = flagged.findLastIndex((rows) => rows <= most);
  if (position < 0) return null;
  const [asked, found] = [most, flagged[position]].map((rows) => rows.toLocaleString("en-US"));
  const remark = asked === found ? "" : `No stop flags exactly ${asked}. This one flags ${found}.`;
  return { position, remark };
}

// Null for a wish that makes no sense here, as from an edited link.
function cutFor(data, { goal, threshold, rows }, costs) {
  if (goal === CHEAPEST) return { position: cheapest(data, costs), isCheapest: true };
  if (threshold !== undefined) return atThreshold(data, threshold);
  if (rows !== undefined) return atRows(data, numberIn(rows));
  const named = data.named.find(({ key }) => goal === undefined || key === goal);
  return named ? { position: named.position, named } : null;
}

// A column holds a value, its limits and a mark if they are interpolated; or nothing for a repeat.
function ranged(column, position) {
  const [value, low, high, mark] = column.findLast((cell, at) => cell && at <= position).split(" ");
  return [value, low ? `${mark ? "≈ " : ""}${low} to ${high}` : ""];
}

function ruleOf(data, threshold) {
  return threshold === NOBODY ? NOBODY : `${data.score} ${data.descending ? "≥" : "≤"} ${threshold}`;
}

// Every text that the page shows of a cut, by name.
function textsOf(data, cut, costs) {
  const texts = {};
  for (const [name, column] of Object.entries(data.text)) texts[name] = column[cut.position];
  for (const [name, column] of Object.entries(data.rates)) {
    [texts[name], texts[`${name}_limits`]] = ranged(column, cut.position);
  }
  texts.threshold = cut.threshold ?? cut.named?.text.threshold ?? texts.threshold;
  // Censored rows count in no cell, so they may lie between a stop and a typed threshold.
  if (cut.threshold && data.isCensored) texts.rows = `about ${texts.rows}`;
  texts.rule = ruleOf(data, texts.threshold);
  [texts.alarm, texts.miss] = [String(costs.fp), String(costs.fn)];
  texts.cost = costText(costAt(data, cut.position, costs));
  for (const [name, words] of Object.entries(data.otherwise)) {
    texts[name] = words.replace(/{(\w+)}/g, (_, other) => texts[other]);
  }
  if (cut.isCheapest) texts.method = texts.cheapest_method;
  if (data.groups) {
    const { positions, columns } = data.groups;
    const isKnown = positions.includes(cut.position);
    columns.forEach((column, at) => {
      const [value, limits] = ranged(column, positions.indexOf(isKnown ? cut.position : data.start));
      [texts[`group_${at}`], texts[`group_${at}_limits`]] = [value, limits && `(${limits})`];
    });
    texts.groups_rule = isKnown ? texts.rule : `${ruleOf(data, data.named[0].text.threshold)}, not at your cut`;
  }
  return { ...texts, remark: cut.remark, ...cut.named?.text };
}

// A form has texts, and between them the names of blanks.
function fileOf(data, cut, costs) {
  if (cut.named) return cut.named.file;
  const { forms, columns, goal } = data.files;
  const own = { threshold: cut.threshold, goal: JSON.stringify(goal), goal_is_cost: false };
  if (cut.isCheapest) {
    own.goal = `"lowest cost (fp=${costs.fp}, fn=${costs.fn})"`;
    [own.goal_is_cost, own.value] = [true, costAt(data, cut.position, costs)];
  }
  const filled = (piece, at) => (at % 2 ? (own[piece] ?? columns[piece][cut.position]) : piece);
  return forms[Math.sign(cut.position)].map(filled).join("");
}
