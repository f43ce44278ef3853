// The video. `shown` is the time of the picture on screen, which currentTime only approximates.

import { byId, request, url } from "./shared.js";

const INSIDE_S = 0.002; // seeking to a picture's exact time can land on the one before
const LONGEST_STEP_S = 1.5;
const MOST_DRAWS = 120;

export class Player {
  shown = 0;
  watchedFrom = 0; // everything from here to `shown` has been played through

  constructor(onPicture) {
    this.video = byId("video");
    const presented = (_, { mediaTime }) => {
      if (mediaTime < this.watchedFrom || mediaTime - this.shown > LONGEST_STEP_S) this.watchedFrom = mediaTime;
      this.shown = mediaTime;
      this.video.requestVideoFrameCallback(presented);
      onPicture();
    };
    this.video.requestVideoFrameCallback(presented);
    this.video.onplay = this.video.onpause = this.video.onseeked = () => {
      byId("play").textContent = this.video.paused ? "Play" : "Pause";
      onPicture();
    };
    this.video.onseeking = () => (this.hasSought = true);
    this.video.ontimeupdate = () => (this.hasSought &&= this.video.paused);
    this.video.onerror = () => this.query.encoded || this.open({ ...this.query, encoded: 1 });
  }

  async open(query) {
    Object.assign(this, { query, times: [], shown: 0, watchedFrom: 0 });
    this.video.removeAttribute("src");
    this.video.load();
    for (let share; (share = (await request("prepared", query)).share) !== null && this.query === query; ) {
      byId("caption").textContent = `Making a copy that browsers can play: ${Math.floor(share * 100)}%`;
    }
    if (this.query !== query) return;
    this.video.src = url("video", query);
    this.video.playbackRate = this.video.defaultPlaybackRate = Number(byId("speed").value);
  }

  get isReady() {
    return this.video.readyState >= HTMLMediaElement.HAVE_METADATA;
  }

  seek(seconds) {
    this.video.currentTime = this.watchedFrom = Math.max(seconds, 0) + INSIDE_S;
  }

  play() {
    this.video.play().catch(() => {}); // a pause or another video may overtake it
  }

  toggle() {
    this.video.paused ? this.play() : this.video.pause();
  }

  // The picture's time, once any seek has reached the screen. That can be some draws after the seek has ended.
  async settled() {
    while (this.video.seeking) await new Promise((resume) => this.video.addEventListener("seeked", resume, { once: true }));
    if (this.hasSought && this.video.paused) {
      const { currentTime } = this.video, due = (await this.timesNear(currentTime)).findLast((t) => t <= currentTime);
      for (let draws = 0; draws < MOST_DRAWS && Math.abs(this.onScreen() - due) > INSIDE_S; draws++) await new Promise(requestAnimationFrame);
    }
    this.hasSought = false;
    return (this.shown = this.onScreen());
  }

  onScreen() {
    const picture = new VideoFrame(this.video), seconds = picture.timestamp / 1e6;
    picture.close();
    return seconds;
  }

  // The file's own picture times, as the rate may vary.
  async timesNear(seconds) {
    if (!(Math.abs(seconds - this.timesAround) < 2 && this.times.length)) {
      [this.times, this.timesAround] = [await request("pictures", { ...this.query, around_s: seconds.toFixed(3) }), seconds];
    }
    return this.times;
  }

  async step(direction) {
    this.video.pause();
    const now = await this.settled(), times = await this.timesNear(now);
    const next = direction > 0 ? times.find((t) => t > now + INSIDE_S) : times.findLast((t) => t < now - INSIDE_S);
    if (next !== undefined) this.video.currentTime = next + INSIDE_S;
  }
}
