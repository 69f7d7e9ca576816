// Reads the controls, has the Go side play a frame, and draws what it returns.

const element = id => document.getElementById(id);
const style = getComputedStyle(document.documentElement);
const color = name => style.getPropertyValue(`--${name}`);
const controls = element("controls").elements;
const world = element("world").getContext("2d");
const plot = element("plot").getContext("2d");

const plottedFrames = 130;
const recent = []; // the latest frames' times and back ends
const pointer = {};
let frames = 0;

// Boxes come as four numbers each: the least x and y, then the greatest.
const count = boxes => boxes.length / 4;

function drawBoxes(method, name, boxes, margin = 0) {
  world.fillStyle = color(name);
  world.strokeStyle = color(name);
  for (let i = 0; i < boxes.length; i += 4) {
    const width = boxes[i + 2] - boxes[i];
    const height = boxes[i + 3] - boxes[i + 1];
    world[method](boxes[i] - margin, boxes[i + 1] - margin, width + 2 * margin, height + 2 * margin);
  }
}

function drawQuery(shape, [x0, y0, x1, y1]) {
  world.strokeStyle = color("hits");
  world.beginPath();
  if (shape === "box") {
    world.rect(x0, y0, x1 - x0, y1 - y0);
  } else if (shape === "ray") {
    world.moveTo(x0, y0);
    world.lineTo(x1, y1);
  } else {
    world.arc((x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, 0, 2 * Math.PI);
  }
  world.stroke();
}

function drawWorld(frame) {
  world.clearRect(0, 0, broadside.width, broadside.height);
  drawBoxes("strokeRect", "leaves", frame.leaves);
  drawBoxes("strokeRect", "branches", frame.branches);
  drawBoxes("fillRect", "bodies", frame.bodies);
  drawBoxes("fillRect", "hits", frame.hits);
  drawBoxes("fillRect", "contacts", frame.contacts, 0.4); // an overlap can be too thin to see
  drawQuery(controls.shape.value, frame.query);
}

function drawPlot() {
  const { width, height } = plot.canvas;
  const labelHeight = 34;
  const longest = Math.max(...recent.map(frame => frame.milliseconds), 0.1);
  const top = 2 ** Math.ceil(Math.log2(longest));
  const barWidth = width / plottedFrames;
  plot.clearRect(0, 0, width, height);
  recent.forEach((frame, i) => {
    plot.fillStyle = color(frame.backend);
    plot.fillRect(i * barWidth, height, barWidth - 1, (labelHeight - height) * frame.milliseconds / top);
  });
  plot.fillStyle = color("faint");
  plot.font = "22px system-ui, sans-serif";
  plot.fillText(`${top} ms`, 8, labelHeight - 9);
  plot.fillRect(0, labelHeight, width, 1);
}

function showFigures(frame) {
  const latest = recent.slice(-20);
  const mean = latest.reduce((sum, each) => sum + each.milliseconds, 0) / latest.length;
  element("frame").textContent = frames;
  element("running").textContent = frame.backend;
  element("contacts").textContent = count(frame.contacts);
  element("hits").textContent = count(frame.hits);
  element("drawn").textContent = count(frame.leaves) + count(frame.branches);
  element("time").textContent = `${mean.toFixed(2)} ms`;
}

function play() {
  const frame = broadside.advance({
    bodies: Number(controls.bodies.value),
    index: controls.index.value,
    backend: controls.backend.value,
    shape: controls.shape.value,
    nodes: controls.nodes.checked,
    ...pointer,
  });
  if (frame.error) {
    throw new Error(frame.error);
  }
  frames++;
  recent.push({ milliseconds: frame.milliseconds, backend: frame.backend });
  if (recent.length > plottedFrames) {
    recent.shift();
  }
  drawWorld(frame);
  drawPlot();
  showFigures(frame);
  requestAnimationFrame(play);
}

function prepareCanvas() {
  const canvas = world.canvas;
  canvas.width = broadside.width * devicePixelRatio;
  canvas.height = broadside.height * devicePixelRatio;
  world.scale(devicePixelRatio, devicePixelRatio);
  pointer.x = broadside.width * 0.7;
  pointer.y = broadside.height * 0.4;
  canvas.addEventListener("pointermove", event => {
    pointer.x = event.offsetX * broadside.width / canvas.clientWidth;
    pointer.y = event.offsetY * broadside.height / canvas.clientHeight;
  });
}

function prepareControls() {
  for (const [name, choices] of Object.entries(broadside.choices)) {
    controls[name].append(...choices.map(choice => new Option(choice)));
  }
  controls.backend.value = broadside.backend;
  element("notice").textContent = broadside.choices.backend.includes("simd128") ? "" :
    `This build, by ${broadside.toolchain}, has no SIMD. That takes Go 1.27 or later, without the tag purego.`;
}

addEventListener("error", event => element("notice").textContent = `Stopped. ${event.message}`);

const go = new Go();
const { instance } = await WebAssembly.instantiateStreaming(fetch("playground.wasm"), go.importObject);
go.run(instance); // returns once main waits, by when it has defined broadside
prepareCanvas();
prepareControls();
requestAnimationFrame(play);
