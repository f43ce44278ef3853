// The timeline, and the ball and players over the video.

import { byId, request } from "./shared.js";

const FPS = 5;
const OVERLAY_S = 30;
const LABEL_PX = 58;
const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue(`--${name}`);
const STATE_COLOURS = { open: "open", not_pass: "no", left_out: "faint" };
const AXIS_TOP_PX = 88;
const REACH_PX = 5;
const ENDLESS_S = 0.3;

export function clock(seconds, decimals = 2) {
  const whole = Number(seconds.toFixed(decimals));
  return `${Math.floor(whole / 60)}:${(whole % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")}`;
}

export class Timeline {
  spanS = 40;
  fromS = 0;
  rows = [];

  // `onClick` gets the time, and the row that is drawn there, if any.
  constructor(onClick, redraw) {
    this.canvas = byId("timeline");
    this.redraw = redraw;
    this.canvas.onclick = ({ offsetX, offsetY, detail }) => {
      if (detail > 1) return; // the first click has moved the timeline under the pointer
      const pixelS = this.spanS / (this.canvas.clientWidth - LABEL_PX), seconds = this.fromS + (offsetX - LABEL_PX) * pixelS;
      onClick(seconds, offsetY < AXIS_TOP_PX ? this.rowAt(seconds, REACH_PX * pixelS) : undefined);
    };
    this.canvas.onwheel = (event) => (event.preventDefault(), this.zoom(event.deltaY > 0 ? 1.25 : 0.8));
    new ResizeObserver(redraw).observe(this.canvas);
  }

  // Where rows overlap, the later one lies on top.
  rowAt(seconds, reachS) {
    const gap = (row) => Math.max(row.start_s - seconds, seconds - (row.end_s ?? row.start_s + ENDLESS_S), 0);
    const near = this.rows.filter((row) => gap(row) <= reachS).sort((a, b) => gap(a) - gap(b) || b.start_s - a.start_s);
    return near[0] ?? this.rows.find((row) => row.clock_s != null && Math.abs(row.clock_s - seconds) <= reachS);
  }

  zoom(factor) {
    this.spanS = Math.max(this.spanS * factor, 4);
    this.redraw();
  }

  draw(review, now, selectedId) {
    this.rows = review.all;
    const { canvas } = this, { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
    this.spanS = Math.min(this.spanS, Math.max(review.duration_s, 4));
    this.fromS = Math.max(Math.min(now - this.spanS / 2, review.duration_s - this.spanS), 0);
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const x = (seconds) => LABEL_PX + ((seconds - this.fromS) / this.spanS) * (width - LABEL_PX);
    const bar = (name, start, end, top, tall) => {
      pen.fillStyle = colour(name);
      if (x(end) > LABEL_PX - 2 && x(start) < width) pen.fillRect(x(start), top, Math.max(x(end) - x(start) - 1, 1.5), tall);
    };
    for (const [start, end] of review.saved.watched) bar("line", start, end, 0, AXIS_TOP_PX);
    pen.fillStyle = colour("faint");
    for (let column = LABEL_PX; column < width; column++) {
      const [first, last] = [0, 1].map((i) => Math.round((this.fromS + ((column + i - LABEL_PX) / (width - LABEL_PX)) * this.spanS) * FPS));
      const own = review.scores.slice(first, Math.max(last, first + 1));
      const tall = (0.3 * own.reduce((sum, score) => sum + score, 0)) / (own.length || 1);
      pen.fillRect(column, 35 - tall, 1, tall);
    }
    for (const row of this.rows) {
      const end = row.end_s ?? row.start_s + ENDLESS_S, grown = row.id === selectedId ? 4 : 0;
      if (row.clock_s != null) bar("event", row.clock_s, row.clock_s + this.spanS / 300, 41 - grown, 14 + 2 * grown);
      if (!row.needs_start) bar(STATE_COLOURS[row.state] ?? "yes", row.start_s, end, 65 - grown, 14 + 2 * grown);
    }
    pen.fillStyle = colour("panel");
    pen.fillRect(0, 0, LABEL_PX, height);
    pen.fillStyle = colour("faint");
    pen.font = "11px system-ui";
    for (const [name, y] of [["Score", 26], ["Events", 52], ["Passes", 76]]) pen.fillText(name, 8, y);
    const tick = [1, 2, 5, 10, 30, 60, 300, 600, 1800].find((size) => this.spanS / size < 12) ?? 3600;
    for (let t = Math.ceil(this.fromS / tick) * tick; x(t) < width; t += tick) {
      pen.fillRect(x(t), AXIS_TOP_PX, 1, 5);
      pen.fillText(clock(t, 0), x(t) + 3, 100);
    }
    bar("text", now, now, 0, 92);
  }
}

export class Overlay {
  isOn = false;

  draw(video, now, redraw) {
    const canvas = byId("overlay"), picture = byId("video"), pen = canvas.getContext("2d");
    [canvas.width, canvas.height] = [picture.videoWidth, picture.videoHeight];
    // After quick seeks a browser can leave an earlier picture on screen, so a paused one is drawn here.
    if (picture.paused && canvas.width) pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    if (!this.isOn) return;
    const from_s = Math.floor(now / OVERLAY_S) * OVERLAY_S, name = `${from_s} ${video}`;
    if (this.name !== name) {
      Object.assign(this, { name, found: null });
      request("overlay", { video, from_s }).then((found) => this.name === name && ((this.found = found), redraw()), () => (this.name = null));
    }
    if (!this.found?.ball.length) return;
    const scale = canvas.width / this.found.width_px[0], zoom = 1280 / this.found.width_px[0];
    pen.scale(scale, scale);
    [pen.strokeStyle, pen.lineWidth] = ["#fff9", 1.5 / zoom];
    for (const { frame, x_px, y_px, width_px, height_px } of this.found.players) {
      if (frame === Math.round(now * FPS)) pen.strokeRect(x_px - width_px / 2, y_px - height_px / 2, width_px, height_px);
    }
    const [before, after = before] = this.found.ball.slice(Math.floor(now * FPS) - this.found.ball[0].frame);
    if (before?.x_px == null) return;
    const next = after.x_px !== null && after.camera_shot === before.camera_shot ? after : before, share = (now * FPS) % 1;
    [pen.strokeStyle, pen.lineWidth] = ["#ffeb50", 2.5 / zoom];
    pen.setLineDash(before.state === "seen" ? [] : [5 / zoom]);
    pen.arc(before.x_px + (next.x_px - before.x_px) * share, before.y_px + (next.y_px - before.y_px) * share, 14 / zoom, 0, 7);
    pen.stroke();
  }
}
