// The video. `shown` is the time of the picture on screen, which currentTime only approximates.

import { RETRY_S, byId, pause, request, serverAnswers, showProblem, url } from "./shared.js";

const INSIDE_S = 0.002; // seeking to a picture's exact time can land on the one before
const LONGEST_STEP_S = 1.5;
const MOST_DRAWS = 120;
const BLIND_DRAWS = 15; // how long a seek is given to reach the screen when the server can't say which picture is due
const USUAL_STEP_S = 0.02;
const NO_VIDEO = "The server doesn't answer, so no more video can load. Start it again and keep this page open.";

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
    this.keepAlive();
  }

  // A browser gives up on a video whose server went away, so it is opened again when that is back.
  // An error while the server answers means, the second time, that the browser can't play the file.
  async keepAlive() {
    for (let wasCutOff = false, hasFailed = false; ; await pause(RETRY_S)) {
      const { error, seeking, readyState, currentTime } = this.video;
      const isStarved = error || seeking || readyState < HTMLMediaElement.HAVE_FUTURE_DATA;
      if (!this.query || !(isStarved || wasCutOff)) continue;
      const wasAway = wasCutOff;
      wasCutOff = !(await serverAnswers());
      showProblem("video", wasCutOff ? NO_VIDEO : "");
      if (wasCutOff || !(error || (wasAway && isStarved))) continue;
      const isUnplayable = hasFailed && !wasAway;
      hasFailed = !wasAway;
      if (isUnplayable && this.query.encoded) return showProblem("video", `This browser can't play the video: ${error.message}`);
      await this.open(isUnplayable ? { ...this.query, encoded: 1 } : this.query, currentTime).catch((failure) => {
        wasCutOff = !failure.isAnswer;
        showProblem("video", wasCutOff ? NO_VIDEO : failure.message);
      });
    }
  }

  async open(query, at_s = 0) {
    Object.assign(this, { query, times: [], shown: at_s, watchedFrom: at_s });
    this.video.removeAttribute("src");
    this.video.load();
    for (let share; (share = (await request("prepared", query)).share) !== null && this.query === query; ) {
      byId("caption").textContent = `Making a copy that browsers can play: ${Math.floor(share * 100)}%`;
    }
    if (this.query !== query) return;
    this.video.src = url("video", query);
    if (at_s) this.video.currentTime = at_s;
    this.video.playbackRate = this.video.defaultPlaybackRate = Number(byId("speed").value);
  }

  get isReady() {
    return this.video.readyState >= HTMLMediaElement.HAVE_METADATA;
  }

  get hasPicture() {
    return !this.video.seeking && !this.video.error && this.video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA;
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
    while (!this.hasPicture) {
      const sought = new Promise((resume) => this.video.addEventListener("seeked", resume, { once: true }));
      await Promise.race([sought, pause(RETRY_S)]);
      if (!this.hasPicture && !(this.isReady && (await serverAnswers()))) throw new Error("That key did nothing, as no picture has loaded here.");
    }
    if (this.hasSought && this.video.paused) {
      const { currentTime } = this.video, due = (await this.timesNear(currentTime)).findLast((t) => t <= currentTime);
      const isShown = (draws) => (due === undefined ? draws >= BLIND_DRAWS : Math.abs(this.onScreen() - due) <= INSIDE_S);
      for (let draws = 0; draws < MOST_DRAWS && !isShown(draws); draws++) await new Promise(requestAnimationFrame);
    }
    this.hasSought = false;
    return (this.shown = this.onScreen());
  }

  onScreen() {
    const picture = new VideoFrame(this.video), seconds = picture.timestamp / 1e6;
    picture.close();
    return seconds;
  }

  // The file's own picture times, as the rate may vary. There are none while the server is away.
  async timesNear(seconds) {
    if (!(Math.abs(seconds - this.timesAround) < 2 && this.times.length)) {
      this.times = await request("pictures", { ...this.query, around_s: seconds.toFixed(3) }).catch(() => []);
      this.timesAround = seconds;
    }
    return this.times;
  }

  async step(direction) {
    this.video.pause();
    const now = await this.settled(), times = await this.timesNear(now);
    const next = direction > 0 ? times.find((t) => t > now + INSIDE_S) : times.findLast((t) => t < now - INSIDE_S);
    if (next !== undefined) this.video.currentTime = next + INSIDE_S;
    else if (!times.length) await this.feelFor(direction, now);
  }

  // Without the file's times, the next picture is found by trying.
  async feelFor(direction, now) {
    for (let gap = USUAL_STEP_S; gap < LONGEST_STEP_S; gap += USUAL_STEP_S) {
      this.video.currentTime = Math.max(direction > 0 ? now + gap + INSIDE_S : now - INSIDE_S, 0);
      if ((await this.settled()) !== now || direction < 0) return;
    }
  }
}
