const [START, END] = [song.sections[0][0], song.sections.at(-1)[1]];
const LOOK_AHEAD = 0.4;
let position = START;
let player = null;
let backdrops = {};

const across = (time, width) => (time - START) / (END - START) * width;

function shaded(canvas) {
  const { pen, width, height } = cleared(canvas);
  for (const [from, to, word] of song.sections) {
    const [left, right] = [across(from, width), across(to, width)];
    fill(pen, word, 0.18, left, 0, right - left, height);
    if (canvas.id === "roll" && right - left > 44) pen.fillText(word, left + 5, 16);
  }
  pen.fillStyle = pen.strokeStyle = colour("ink");
  return { pen, width, height };
}

function drawRoll() {
  const { pen, width, height } = shaded(byId("roll"));
  const notes = song.notes.filter((note) => !note[4]);
  const [low, high] = notes.reduce(([a, b], note) => [Math.min(a, note[2]), Math.max(b, note[2])], [60, 72]);
  const row = (height - 28) / (high - low + 1);
  for (const [onset, length, pitch] of notes) {
    const long = across(START + length / 1000, width);
    pen.fillRect(across(onset / 1000, width), 24 + (high - pitch) * row, Math.max(long - 0.5, 0.7), Math.min(row, 3));
  }
}

function drawCurve() {
  const { pen, width, height } = shaded(byId("curve"));
  for (const [column, dash] of [[1, []], [2, [5, 4]]]) {
    pen.setLineDash(dash);
    line(pen, song.frames.map((frame) => [across(frame[0], width), (1 - frame[column]) * height / 2]));
  }
  pen.fillText("\u2014 valence   - - arousal", 5, 15);
}

function drawCursor() {
  for (const [id, backdrop] of Object.entries(backdrops)) {
    const pen = byId(id).getContext("2d");
    pen.putImageData(backdrop, 0, 0);
    fill(pen, "tense", 1, across(position, byId(id).clientWidth) - 1, 0, 2, byId(id).clientHeight);
  }
  const { pen, place } = plane(byId("plane"));
  const now = song.frames.find((frame) => frame[0] >= position) ?? song.frames.at(-1);
  line(pen, song.frames.map((frame) => place(frame[1], frame[2])));
  pen.fillStyle = colour("tense");
  dot(pen, ...place(now[1], now[2]), 6);
  byId("clock").textContent = `${Math.floor(position / 60)}:${String(Math.floor(position % 60)).padStart(2, "0")}`;
}

function draw() {
  drawRoll();
  drawCurve();
  const picture = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  backdrops = { roll: picture(byId("roll")), curve: picture(byId("curve")) };
  drawCursor();
}

function sound(audio, output, at, [, length, pitch, strength, drum]) {
  const seconds = drum ? 0.05 : Math.min(Math.max(length / 1000, 0.06), 6);
  const frequency = 440 * 2 ** ((pitch - 69) / 12);
  const tone = new OscillatorNode(audio, { type: drum ? "square" : "triangle", frequency });
  const volume = new GainNode(audio, { gain: 0 });
  volume.gain.setTargetAtTime(0.2 * (strength / 127) ** 1.5, at, 0.004);
  volume.gain.setTargetAtTime(0, at + 0.03, 1.2);
  volume.gain.setTargetAtTime(0, at + seconds, 0.03);
  tone.connect(volume).connect(output);
  tone.start(at);
  tone.stop(at + seconds + 0.2);
}

function play() {
  const audio = new AudioContext();
  const output = new DynamicsCompressorNode(audio);
  output.connect(audio.destination);
  const origin = position >= END ? START : position;
  let next = song.notes.findIndex((note) => note[0] >= Math.floor(origin * 1000));
  const timer = setInterval(() => {
    position = Math.min(origin + audio.currentTime, END);
    for (; song.notes[next]?.[0] / 1000 < position + LOOK_AHEAD; next++) {
      sound(audio, output, Math.max(song.notes[next][0] / 1000 - origin + 0.06, 0), song.notes[next]);
    }
    drawCursor();
    if (position >= END) stop();
  }, 40);
  player = { audio, timer };
  byId("play").textContent = "Pause";
}

function stop() {
  clearInterval(player.timer);
  player.audio.close();
  player = null;
  byId("play").textContent = "Play";
}

byId("play").onclick = () => (player ? stop() : play());
byId("roll").onclick = byId("curve").onclick = (event) => {
  position = START + event.offsetX / event.target.clientWidth * (END - START);
  if (player) {
    stop();
    play();
  }
  drawCursor();
};
addEventListener("resize", draw);
draw();
