// Reads the controls, has the Go side play a frame, and draws what it returns.

const element = id => document.getElementById(id);
const style = getComputedStyle(document.documentElement);
const color = name => style.getPropertyValue(`--${name}`);
const controls = element("controls").elements;
const world = element("world").getContext("2d");
const plot = element("plot").getContext("2d");

const plottedFrames = 130;
const averagedFrames = 20;
const recent = []; // the latest frames' times and back ends
const averaged = []; // the latest times since a control changed
const pointer = {};
let frames = 0;
let settings = {};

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

// clear empties a canvas, gives it a pixel for each of the screen's, and makes it width by height units to draw in.
function clear(context, width, height) {
  const canvas = context.canvas;
  const across = Math.round(canvas.clientWidth * devicePixelRatio);
  const down = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== across || canvas.height !== down) {
    canvas.width = across;
    canvas.height = down;
  }
  context.setTransform(across / width, 0, 0, down / height, 0, 0);
  context.clearRect(0, 0, width, height);
}

function showBodies(frame) {
  drawBoxes("strokeRect", "leaves", frame.leaves);
  drawBoxes("strokeRect", "branches", frame.branches);
  drawBoxes("fillRect", "bodies", frame.bodies);
  drawBoxes("fillRect", "hits", frame.hits);
  drawBoxes("fillRect", "contacts", frame.contacts, 0.4); // an overlap can be too thin to see
  drawQuery(controls.shape.value, frame.query);
  element("contacts").textContent = count(frame.contacts);
  element("hits").textContent = count(frame.hits);
  element("drawn").textContent = count(frame.leaves) + count(frame.branches);
}

// Points come as two numbers each.
function drawPolygon(colorName, points) {
  world.fillStyle = color(colorName);
  world.beginPath();
  for (let i = 0; i < points.length; i += 2) {
    world.lineTo(points[i], points[i + 1]);
  }
  world.fill();
}

function drawDiscs(colorName, radius, points) {
  world.fillStyle = color(colorName);
  for (let i = 0; i < points.length; i += 2) {
    world.beginPath();
    world.arc(points[i], points[i + 1], radius, 0, 2 * Math.PI);
    world.fill();
  }
}

function showWalls(frame) {
  const [room, ...obstacles] = broadside.outlines;
  drawBoxes("fillRect", "walls", [0, 0, broadside.width, broadside.height]);
  drawPolygon("floor", room);
  drawPolygon("sight", frame.sight);
  obstacles.forEach(outline => drawPolygon("walls", outline));
  drawDiscs("hidden", 3, frame.hidden);
  drawDiscs("hits", 4, frame.seen);
  drawDiscs("disc", broadside.radius, frame.disc);
  drawDiscs("contacts", 3, frame.touches);
  element("rays").textContent = (frame.sight.length + frame.seen.length + frame.hidden.length) / 2;
  element("seen").textContent = frame.seen.length / 2;
}

const scenes = { bodies: showBodies, walls: showWalls };

// usualTime returns the median of a back end's plotted frames, which a few slow ones do not move.
function usualTime(backend) {
  const times = recent.filter(frame => frame.backend === backend).map(frame => frame.milliseconds);
  return times.sort((a, b) => a - b)[Math.floor((times.length - 1) / 2)] ?? 0;
}

function drawPlot() {
  const [width, height, labelHeight] = [260, 112, 17];
  const usual = Math.max(...broadside.choices.backend.map(usualTime), 0.1);
  const top = 2 ** Math.ceil(Math.log2(1.5 * usual));
  const barWidth = width / plottedFrames;
  clear(plot, width, height);
  recent.forEach((frame, i) => {
    const share = Math.min(frame.milliseconds / top, 1);
    plot.fillStyle = color(frame.backend);
    plot.fillRect(i * barWidth, height, barWidth - 0.5, (labelHeight - height) * share);
  });
  plot.fillStyle = color("faint");
  plot.font = "11px system-ui, sans-serif";
  plot.fillText(`${top} ms`, 4, labelHeight - 5);
  plot.fillRect(0, labelHeight, width, 0.5);
}

function showFigures(frame) {
  const mean = averaged.reduce((sum, time) => sum + time) / averaged.length;
  element("frame").textContent = frames;
  element("running").textContent = frame.backend;
  element("time").textContent = `${mean.toFixed(2)} ms`;
}

// readControls forgets the times that the new settings make unfit to compare.
function readControls() {
  const before = settings;
  settings = {
    scene: controls.scene.value,
    bodies: Number(controls.bodies.value),
    index: controls.index.value,
    backend: controls.backend.value,
    shape: controls.shape.value,
  };
  const changed = name => settings[name] !== before[name];
  if (Object.keys(settings).some(changed)) {
    averaged.length = 0;
  }
  if (["scene", "bodies", "index"].some(changed)) {
    recent.length = 0;
  }
  if (changed("scene")) {
    document.querySelectorAll("[data-scene]").forEach(part => part.hidden = part.dataset.scene !== settings.scene);
  }
}

function keepLatest(list, most, value) {
  list.push(value);
  if (list.length > most) {
    list.shift();
  }
}

function play() {
  readControls();
  const frame = broadside.advance({ ...settings, ...pointer, nodes: controls.nodes.checked });
  if (frame.error) {
    throw new Error(frame.error);
  }
  frames++;
  keepLatest(recent, plottedFrames, { milliseconds: frame.milliseconds, backend: frame.backend });
  keepLatest(averaged, averagedFrames, frame.milliseconds);
  clear(world, broadside.width, broadside.height);
  scenes[settings.scene](frame);
  drawPlot();
  showFigures(frame);
  requestAnimationFrame(play);
}

// A finger that drags off the canvas goes on sending events, from outside it.
function follow(event) {
  const bounds = world.canvas.getBoundingClientRect();
  const inside = share => Math.min(Math.max(share, 0), 1);
  pointer.x = broadside.width * inside((event.clientX - bounds.left) / bounds.width);
  pointer.y = broadside.height * inside((event.clientY - bounds.top) / bounds.height);
}

function preparePointer() {
  pointer.x = broadside.width * 0.7;
  pointer.y = broadside.height * 0.4;
  world.canvas.addEventListener("pointerdown", follow);
  world.canvas.addEventListener("pointermove", follow);
}

function prepareControls() {
  for (const [name, choices] of Object.entries(broadside.choices)) {
    controls[name].append(...choices.map(choice => new Option(choice)));
  }
  controls.backend.value = broadside.backend;
  element("notice").textContent = broadside.choices.backend.includes("simd128") ? "" :
    `This build, by ${broadside.toolchain}, has no SIMD. That takes Go 1.27 or later, without the tag purego.`;
}

const go = new Go();
const response = await fetch("playground.wasm").catch(() => null);
if (response?.ok) {
  const { instance } = await WebAssembly.instantiate(await response.arrayBuffer(), go.importObject);
  go.run(instance); // returns once main waits, by when it has defined broadside
  preparePointer();
  prepareControls();
  requestAnimationFrame(play);
} else {
  cannotLoad("playground.wasm");
}
