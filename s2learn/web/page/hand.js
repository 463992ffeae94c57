// The asks that this tab holds, and its answers on their way to the journal.
"use strict";

const PATIENCE = 70; // ms to wait for an ask that knows the last answer, before showing a spare one
const MOST_UNDONE = 200;

class Hand {
  // `cards` begins with the one on show. `jobs` are answers and undos that are not yet stored.
  cards = [];
  jobs = [];
  done = [];
  campaign = null;
  wanted = false;
  exhausted = false;
  #page = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #waiting = null; // a timer, while the spare card is held back
  #busy = false;

  constructor(onChange) {
    this.onChange = onChange;
    // A reload goes on where it was, and sends again whatever was not acknowledged.
    Object.assign(this, JSON.parse(sessionStorage.getItem(TOKEN)));
    addEventListener("pagehide", () => call("page/sync", { page: this.#page }, { keepalive: true }));
    addEventListener("beforeunload", (event) => this.jobs.length && event.preventDefault());
  }

  get current() {
    return this.#waiting || this.jobs.some((job) => job.undo) ? undefined : this.cards[0];
  }

  answer(answer, note) {
    const card = this.cards.shift();
    this.jobs.push({ card, answer, note });
    this.#waiting = setTimeout(() => this.#show(), PATIENCE);
    this.onChange();
    this.sync();
  }

  undo() {
    // An answer that is still on its way will be the last one done by the time that this is sent.
    this.jobs.push({ undo: true });
    this.#show();
    this.sync();
  }

  #show() {
    clearTimeout(this.#waiting);
    this.#waiting = null;
    this.#save();
    this.onChange();
  }

  #save() {
    const { cards, jobs, done } = this;
    sessionStorage.setItem(TOKEN, JSON.stringify({ cards, jobs, done }));
  }

  // How many more cards to ask for. A spare one hides the refits of a slow learner.
  get #lacking() {
    if (!this.wanted || !this.campaign || this.campaign.readOnly) return 0;
    return Math.max((this.campaign.slow ? 2 : 1) - this.cards.length, 0);
  }

  async sync() {
    this.#save();
    if (this.#busy) return;
    this.#busy = true;
    try {
      do await this.#send(this.jobs[0]);
      while (this.jobs.length || (this.#lacking && !this.exhausted));
      say("trouble", "");
    } catch (error) {
      const unsaved = this.jobs.length ? ` Not yet saved: ${counted(this.jobs.length, "change")}.` : "";
      const cause = error.status ? error.message : "The server cannot be reached";
      say("trouble", `${cause}. Trying again.${unsaved}`);
    }
    this.#busy = false;
    this.#show();
  }

  async #send(job) {
    const undone = job?.undo && this.done.at(-1);
    const queued = this.jobs.slice(1).flatMap((other) => other.card ?? []);
    const holds = [...(this.wanted ? this.cards : []), ...queued].map((card) => card.id);
    const more = job?.undo ? 0 : Math.min(this.#lacking, 1);
    const body = { page: this.#page, holds, more, undo: undone?.id };
    if (job?.card) {
      body.answer = { id: job.card.id, ...job.card.item, ...job.answer };
      body.note = job.note;
    }
    let reply;
    try {
      reply = await call("page/sync", body);
    } catch (error) {
      if (!job || ![400, 413].includes(error.status)) throw error;
      this.jobs.splice(0, job.card && this.jobs[1]?.undo ? 2 : 1);
      if (job.card) this.cards.unshift({ ...job.card, draft: job.answer, note: job.note, refusal: error.message });
      return this.#show();
    }
    this.campaign = reply.campaign;
    this.cards = this.cards.filter((card) => !reply.lost.includes(card.id));
    if (more) this.exhausted = !reply.cards.length;
    if (job) this.jobs.shift();
    if (job?.card) {
      const { card, answer, note } = job;
      const done = { id: card.id, title: card.title, answer, note, remarks: reply.remarks };
      this.done = [...this.done.slice(-MOST_UNDONE), done];
    }
    if (undone) {
      this.done.pop();
      this.cards.unshift(...reply.cards.map((card) => ({ ...card, draft: undone.answer, note: undone.note })));
    } else if (this.#waiting && !this.cards[0]?.draft) this.cards.unshift(...reply.cards);
    else this.cards.push(...reply.cards);
    this.#show();
  }
}
