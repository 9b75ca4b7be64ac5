"use strict";
// Students' text only ever reaches the page as text nodes.
const viewer = document.getElementById("viewer");
const view = document.getElementById("view");
const table = document.getElementById("students");
const KEYWORDS = `and as assert break class continue def elif else except finally for from if
  import in is lambda not or pass raise return try while with yield None True False`.split(/\s+/);
const PYTHON = new RegExp([
  /(?<comment>#.*)/.source,
  /(?<string>"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/.source,
  `(?<keyword>(?:${KEYWORDS.join("|")})\\b)`,
  /\w+|[^]/.source,
].join("|"), "g");

function span(className, textContent = "") {
  return Object.assign(document.createElement("span"), {className, textContent});
}

function numberAndColour(pre) {
  const lines = [span("line")];
  for (const match of pre.textContent.trimEnd().matchAll(PYTHON)) {
    const kind = Object.keys(match.groups).find(name => match.groups[name]);
    match[0].split("\n").forEach((text, place) => {
      if (place) lines.push(span("line"));
      lines.at(-1).append(kind ? span(kind, text) : text);
    });
  }
  pre.replaceChildren();
  lines.forEach(line => pre.append(line));
  pre.normalize();
}

function panelOf(student) {
  const panel = document.getElementById(`panel-${student}`).content.cloneNode(true);
  panel.querySelectorAll(".python").forEach(numberAndColour);
  return panel;
}

function show(...nodes) {
  view.replaceChildren(...nodes);
  viewer.showModal();
}

function mark(file, number) {
  const line = file?.querySelector(".python")?.children[number - 1];
  line?.classList.add("marked");
  return line;
}

function isOf(file, part) {
  return file.dataset.parts.split(" ").includes(part);
}

function showPair({left, right, part, lines}) {
  const panels = [panelOf(left), panelOf(right)];
  JSON.parse(lines).forEach((byFile, side) => {
    panels[side].querySelectorAll("[data-name]").forEach(file => {
      file.open = isOf(file, part) && file.dataset.name in byFile;
      if (file.open) byFile[file.dataset.name].forEach(number => mark(file, number));
    });
  });
  show(...["h2", ".files"].flatMap(part => panels.map(panel => panel.querySelector(part))));
}

function showLine({file: name, line}, part) {
  const file = [...view.querySelectorAll("[data-name]")]
    .find(file => file.dataset.name === name && isOf(file, part));
  view.querySelectorAll(".marked").forEach(line => line.classList.remove("marked"));
  if (file) file.open = true;
  mark(file, line)?.scrollIntoView({block: "center"});
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const words = new Intl.Collator(undefined, {numeric: true});
  const text = row => row.cells[heading.cellIndex].textContent.trim();
  const compare = heading.matches(".number")
    ? (one, other) => (text(one) || -1) - (text(other) || -1)
    : (one, other) => words.compare(text(one), text(other));
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort((one, other) => sign * compare(one, other)));
}

document.addEventListener("click", ({target}) => {
  if (target.closest("th")) sortBy(target.closest("th"));
  else if (target.dataset.student) show(panelOf(target.dataset.student));
  else if (target.dataset.lines) showPair(target.dataset);
  else if (target.dataset.file) showLine(target.dataset, target.closest(".part").dataset.part);
});

document.getElementById("filter").addEventListener("input", ({target}) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of table.tBodies[0].rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});
