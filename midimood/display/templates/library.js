const [NAME, MOOD, SURE, VALENCE, AROUSAL, NOTE] = [0, 1, 2, 3, 4, 5];
const PAGE = 200;
const headers = [...document.querySelectorAll("#files th")];
const isDoubtful = (row) => row[SURE] < 0.5 || row[NOTE] !== "";
const signed = (value) => (value === null ? "" : (value < 0 ? "" : "+") + value.toFixed(2));
const folder = rows.reduce((shared, row) => {
  while (!row[NAME].startsWith(shared)) shared = shared.replace(/[^/\\]*[/\\]?$/, "");
  return shared;
}, rows[0][NAME].replace(/[^/\\]*$/, ""));
for (const row of rows) row[NAME] = row[NAME].slice(folder.length);

let [shown, limit, points] = [rows, PAGE, []];

function tableRow(row) {
  const element = document.createElement("tr");
  const sure = row[SURE] === null ? "" : `${Math.round(100 * row[SURE])}%`;
  for (const text of [row[NAME], row[MOOD], sure, signed(row[VALENCE]), signed(row[AROUSAL])]) {
    element.insertCell().textContent = text;
  }
  element.cells[MOOD].className = row[MOOD];
  if (isDoubtful(row)) element.cells[SURE].className = "warning";
  if (row[NOTE]) {
    const note = Object.assign(document.createElement("small"), { className: "warning", textContent: row[NOTE] });
    element.cells[NAME].append(note);
  }
  return element;
}

function draw() {
  const { pen, place } = plane(byId("plane"));
  const colours = Object.fromEntries(Object.keys(CORNERS).map((word) => [word, colour(word)]));
  points = shown.filter((row) => row[SURE] !== null).map((row) => [...place(row[VALENCE], row[AROUSAL]), row]);
  for (const [x, y, row] of points) {
    Object.assign(pen, { fillStyle: colours[row[MOOD]], globalAlpha: isDoubtful(row) ? 0.35 : 0.8 });
    dot(pen, x, y, points.length > 500 ? 1.8 : 4);
  }
  document.querySelector("#files tbody").replaceChildren(...shown.slice(0, limit).map(tableRow));
  byId("count").textContent = `${shown.length} of ${rows.length} files.`;
  byId("more").hidden = shown.length <= limit;
}

function filter() {
  const [text, mood] = [byId("filter").value.toLowerCase(), byId("mood").value];
  shown = rows.filter((row) => row[NAME].toLowerCase().includes(text)
    && (!mood || row[MOOD] === mood) && (!byId("doubtful").checked || isDoubtful(row)));
  limit = PAGE;
  draw();
}

function sortBy(header, column) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  const compare = column <= MOOD ? new Intl.Collator(undefined, { numeric: true }).compare : (a, b) => a - b;
  for (const other of headers) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((a, b) => sign * compare(a[column], b[column]));
  filter();
}

function nearest(event) {
  const away = ([x, y]) => Math.hypot(x - event.offsetX, y - event.offsetY);
  const best = points.reduce((a, b) => (away(b) < away(a) ? b : a), [-99, -99]);
  return away(best) < 16 ? best[2] : undefined;
}

headers.forEach((header, column) => (header.onclick = () => sortBy(header, column)));
for (const id of ["filter", "mood", "doubtful"]) byId(id).oninput = filter;
byId("more").onclick = () => {
  limit *= 2;
  draw();
};
byId("plane").onmousemove = (event) => (byId("pointed").textContent = nearest(event)?.[NAME] ?? "Click a point to find its file.");
byId("plane").onclick = (event) => {
  byId("filter").value = nearest(event)?.[NAME] ?? "";
  filter();
};
addEventListener("resize", draw);
draw();
