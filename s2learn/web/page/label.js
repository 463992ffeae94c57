// One item at a time, and the ways to answer it.
"use strict";

const MOST_KEYS = 20; // with more classes, they are found by typing
const MOST_OFFERED = 12;

// Each class gets the first free letter or digit of its name, or else any free one.
function keysFor(names) {
  const keys = new Map();
  for (const name of names) {
    const free = [...`${name.toLowerCase()}1234567890abcdefghijklmnopqrstuvwxyz`];
    keys.set(free.find((key) => /[\p{L}\d]/u.test(key) && !keys.has(key)), name);
  }
  return keys;
}

function listOf(pairs, className) {
  const entries = pairs.map(([name, text]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, text || "–")),
  );
  return pairs.length && make("dl", { className }, ...entries);
}

function partsOf(card) {
  const tags = [card.audit && "Audit: chosen at random", card.repeat && "A repeat: measure it afresh"];
  const { texts = [], neighbours, degree } = card;
  return [
    make("h2", {}, card.title, ...tags.map((tag) => tag && make("span", { className: "tag" }, tag))),
    card.image && imageOf(card),
    card.image === null && make("p", { className: "muted" }, "The folder has no image for this one."),
    ...texts.flatMap(([name, text]) => [
      texts.length > 1 && make("h3", {}, name),
      make("p", { className: "prose", dir: "auto" }, text || "–"),
    ]),
    listOf(card.settings ?? [], "settings"),
    listOf(card.columns ?? [], "columns"),
    neighbours && make("h3", {}, `${counted(degree, "neighbour")}${neighbours.length ? ", with these labels" : ", none labelled yet"}`),
    listOf(neighbours ?? [], "columns"),
  ].filter(Boolean);
}

class Labelling {
  #shown = null;
  #suggestions = [];
  #suggesting = false;
  #offered = [];
  #cursor = 0;
  #drawn = "";
  #byTyping = true; // it changes only with the card, whatever classes others add
  #mistyped = false;

  constructor(hand) {
    this.hand = hand;
    byId("undo").onclick = () => this.#undo();
    byId("skip").onclick = () => this.#skip();
    byId("query").oninput = () => this.#moveCursor(-this.#cursor);
    byId("find").onsubmit = (event) => {
      event.preventDefault();
      this.#choose(this.#offered[this.#cursor]?.name);
    };
    byId("numbers").onsubmit = (event) => {
      event.preventDefault();
      this.#answer(Object.fromEntries(this.#numbers.map((input) => [input.dataset.name, input.value])));
    };
    addEventListener("keydown", (event) => !byId("label").hidden && this.#press(event));
  }

  get #names() {
    return this.hand.campaign.classes.map(([name]) => name);
  }

  get #numbers() {
    return [...byId("numbers").querySelectorAll("input")];
  }

  #answer(answer) {
    if (!this.hand.current || this.hand.campaign.readOnly) return;
    const note = byId("note").value.trim();
    // Cleared now, since typing for the next card may begin before it shows.
    for (const input of byId("controls").querySelectorAll("input")) input.value = "";
    this.#rest();
    this.hand.answer(answer, note);
  }

  #choose(label) {
    if (label !== undefined) this.#answer({ label });
  }

  #skip() {
    this.#answer(Object.fromEntries(this.hand.campaign.columns.map((name) => [name, "skip"])));
  }

  #undo() {
    if (!this.hand.campaign.readOnly) this.hand.undo();
  }

  // After a key that is no class's, Enter probably ends a word that was meant for the search box.
  #acceptSuggestion() {
    if (!this.#mistyped) this.#choose(this.#suggestions[0]?.[0]);
  }

  #refuseKey(key) {
    this.#mistyped = true;
    say("refusal", `No class has the key ${key}.`);
    this.#drawClasses();
  }

  #press(event) {
    const { key, target } = event;
    const typing = target instanceof HTMLInputElement;
    const blank = !typing || (target.id !== "note" && !target.value && !this.#numbers.some((input) => input.value));
    const command = event.metaKey || (event.ctrlKey && !event.altKey);
    const keys = this.#byTyping || this.hand.campaign.isNumeric ? new Map() : keysFor(this.#names);
    let action;
    if (command) action = key === "z" && blank && (() => this.#undo());
    else if (key === "Escape" || (key === "Enter" && target.id === "note")) action = () => this.#rest(key === "Escape");
    else if (key === "#" && blank) action = () => byId("note").focus();
    else if (key === "/" && blank) action = () => byId("query").focus();
    else if (event.altKey) return;
    else if (key === "ArrowLeft" && blank) action = () => this.#undo();
    else if (key === "ArrowRight" && blank) action = () => this.#skip();
    else if (target.id === "query" && key === "ArrowDown") action = () => this.#moveCursor(1);
    else if (target.id === "query" && key === "ArrowUp") action = () => this.#moveCursor(-1);
    else if (key === "Enter" && target === document.body) action = () => this.#acceptSuggestion();
    else if (!typing && keys.has(key.toLowerCase())) action = () => this.#choose(keys.get(key.toLowerCase()));
    else if (!typing && /^[\p{L}\d]$/u.test(key)) action = () => this.#refuseKey(key);
    // A key that is held down must not answer items that nobody has seen.
    if (action || (event.repeat && key === "Enter")) event.preventDefault();
    if (action && !event.repeat) action();
  }

  #moveCursor(step) {
    this.#cursor = Math.min(Math.max(this.#cursor + step, 0), Math.max(this.#offered.length - 1, 0));
    this.#drawClasses();
  }

  // Puts the focus where the next answer is typed. On a tablet that would cover the classes.
  #rest(clear) {
    if (clear) byId("query").value = "";
    const hasKeyboard = matchMedia("(hover: hover)").matches;
    const input = this.#numbers[0] ?? (this.#byTyping && hasKeyboard && byId("query"));
    if (input) input.focus({ preventScroll: true });
    else document.activeElement.blur();
    this.#drawClasses();
  }

  draw() {
    const { current, campaign, cards, done, jobs, exhausted } = this.hand;
    const [wasByTyping, isNew] = [this.#byTyping, current && current !== this.#shown];
    if (isNew) this.#byTyping = this.#names.length > MOST_KEYS || !this.#names.length;
    byId("controls").hidden = campaign.readOnly;
    byId("undo").disabled = !done.length && !jobs.length;
    byId("skip").disabled = !current;
    byId("find").hidden = campaign.isNumeric || (campaign.closed && !this.#byTyping);
    byId("controls").classList.toggle("keyed", !this.#byTyping);
    byId("query").placeholder = !this.#names.length ? "Type the first class, and press Enter"
      : campaign.closed ? "Type to find a class"
      : this.#byTyping ? "Type to find or add a class" : "Press / to add a class";
    this.#drawLast(done.at(-1));
    if (!current) {
      const words = campaign.readOnly ? "There is nothing to label while another process writes."
        : exhausted && !cards.length ? "Nothing is left to ask." : "Choosing the next one…";
      // The last card stays a moment, which is calmer than a flash of these words.
      if (!cards.length || campaign.readOnly) byId("card").replaceChildren(make("p", { className: "muted late" }, words));
      delete byId("card").dataset.id;
      this.#shown = null;
      this.#suggestions = [];
    } else if (isNew) this.#drawCard(current);
    const idle = document.activeElement === document.body;
    if (current && !byId("query").value && (wasByTyping !== this.#byTyping || (isNew && idle))) this.#rest();
    this.#drawClasses();
  }

  #drawCard(card) {
    this.#shown = card;
    byId("card").replaceChildren(...partsOf(card));
    byId("card").dataset.id = card.id;
    byId("card").scrollTop = 0;
    if (card.draft) byId("note").value = card.note;
    say("refusal", card.refusal?.replace(/^row 1:? /, "") ?? "");
    const { isNumeric, columns } = this.hand.campaign;
    byId("numbers").hidden = !isNumeric;
    if (isNumeric && !this.#numbers.length) {
      const fields = columns.map((name) => {
        const input = make("input", { required: true, pattern: ".*\\S.*", autocomplete: "off" });
        input.dataset.name = name;
        return make("label", {}, name, input);
      });
      byId("numbers").append(...fields, make("button", {}, make("kbd", {}, "Enter"), "Save"));
    }
    for (const input of card.draft ? this.#numbers : []) input.value = card.draft[input.dataset.name];
    this.#suggestions = [];
    this.#mistyped = false;
    this.#cursor = 0;
    this.#suggest();
    if (this.hand.cards[1]?.image) imageOf(this.hand.cards[1]); // so that it is loaded in time
  }

  async #suggest() {
    const card = this.#shown;
    if (this.#suggesting || !card || card.audit || !this.hand.campaign.suggests) return;
    this.#suggesting = true;
    const found = await call(`page/suggestions/${card.id}`).catch(() => []);
    this.#suggesting = false;
    if (card !== this.#shown) return this.#suggest();
    this.#suggestions = found;
    this.#drawClasses();
  }

  #drawLast(last) {
    const words = (answer) => Object.values(answer).join(", ");
    const { draft, refusal } = this.hand.current ?? {};
    byId("last").textContent = draft && !refusal ? `Undone. The answer was ${words(draft)}.`
      : last ? `Saved for ${last.title}: ${words(last.answer)}. ${last.remarks}` : "";
  }

  #drawClasses() {
    const { isNumeric, closed } = this.hand.campaign;
    const typed = byId("query").value.trim();
    const words = typed.toLowerCase().split(/\s+/);
    const suggested = this.#suggestions.map(([name]) => name);
    let offered = [];
    if (typed) {
      const rank = (name) => (name.toLowerCase() === typed.toLowerCase() ? 0 : name.toLowerCase().startsWith(words[0]) ? 1 : 2);
      const found = this.#names.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
      offered = found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_OFFERED).map((name) => ({ name }));
      if (!closed && !found.some((name) => rank(name) === 0)) offered.push({ name: typed, isNew: true });
    } else if (this.#byTyping) offered = suggested.map((name) => ({ name }));
    else if (!isNumeric) offered = [...keysFor(this.#names)].map(([key, name]) => ({ key, name }));
    this.#offered = typed || this.#byTyping ? offered : [];

    const [best] = this.#suggestions;
    const hint = best && !typed && !this.#byTyping && !this.#mistyped ? [make("kbd", {}, "Enter"), ` Suggested: ${best[0]}, ${percent(best[1])}`] : [];
    byId("suggestion").replaceChildren(...hint);
    // Buttons are replaced only when they change, so that the focus can stay on one.
    const state = JSON.stringify([offered, this.#cursor, this.#offered.length]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const buttons = offered.map(({ key, name, isNew }, place) => {
      const mark = this.#offered.length && place === this.#cursor ? "Enter" : key !== name && key;
      const button = make("button", { onclick: () => this.#choose(name) }, mark && make("kbd", {}, mark), isNew ? `New class: ${name}` : name);
      button.classList.toggle("chosen", mark === "Enter");
      return button;
    });
    byId("classes").replaceChildren(...buttons);
  }
}
