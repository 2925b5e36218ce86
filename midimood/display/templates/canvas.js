const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const CORNERS = { happy: [1, 1], tense: [-1, 1], sad: [-1, -1], calm: [1, -1] };

function cleared(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "13px system-ui, sans-serif";
  return { pen, width, height };
}

function fill(pen, name, alpha, ...box) {
  Object.assign(pen, { fillStyle: colour(name), globalAlpha: alpha });
  pen.fillRect(...box);
  pen.globalAlpha = 1;
}

function dot(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function line(pen, points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

// Draws the empty valence-arousal plane, and returns where a point lies on it.
function plane(canvas) {
  const { pen, width } = cleared(canvas);
  const place = (valence, arousal) => [(1 + valence) * width / 2, (1 - arousal) * width / 2];
  pen.textAlign = "center";
  for (const [word, [x, y]] of Object.entries(CORNERS)) {
    fill(pen, word, 0.1, width / 2, width / 2, x * width / 2, -y * width / 2);
    pen.fillText(word, ...place(0.84 * x, 0.9 * y - 0.02));
  }
  pen.fillStyle = colour("failed");
  pen.fillText("valence \u2192", ...place(0.78, -0.09));
  pen.fillText("arousal \u2191", ...place(0, 0.9));
  return { pen, place };
}
