// The campaign as a whole. It is drawn again whenever the answers have changed.
"use strict";

const AUDIT_SIZE = 20;

class Watching {
  #judged = null; // the version of the campaign that is on show
  #busy = false;
  #suspects = "";

  constructor(hand) {
    this.hand = hand;
    byId("start-audit").onclick = async () => {
      if (await this.#change("page/audit", { n: AUDIT_SIZE })) location.hash = "label";
    };
  }

  async #change(path, body) {
    const refusal = await call(path, body).then(() => "", (error) => error.message);
    say("watch-refusal", refusal);
    this.#judged = null;
    this.hand.sync();
    return !refusal;
  }

  draw() {
    const { domain, classes, skipped, readOnly, version } = this.hand.campaign;
    const hasClass = classes.some(([, count]) => count);
    byId("domain").textContent = domain;
    byId("start-audit").disabled = readOnly || !hasClass;
    byId("predictions").hidden = !hasClass;
    for (const form of byId("suspects").querySelectorAll("fieldset")) form.disabled = readOnly;
    if (version === this.#judged) return;

    const rows = [...classes].sort((a, b) => b[1] - a[1]).concat(skipped ? [["skipped", skipped]] : []);
    const max = Math.max(1, ...rows.map(([, count]) => count));
    byId("counts").replaceChildren(
      ...rows.flatMap(([name, value]) => [
        make("span", { title: name }, name),
        make("progress", { max, value, ariaLabel: name }),
        make("span", {}, value.toLocaleString("en")),
      ]),
    );
    if (hasClass) return this.#judge(version);
    for (const id of ["classes-png", "progress-png"]) byId(id).hidden = true;
    for (const id of ["error", "audit", "suspects"]) byId(id).textContent = "–";
    this.#suspects = "";
    say("no-picture", "A picture appears with the first answer.");
  }

  async #judge(version) {
    if (this.#busy) return;
    this.#busy = true;
    if (byId("classes-png").hidden) say("no-picture", "Drawing…");
    try {
      this.#drawJudgement(await call("page/judgement"));
      for (const name of ["classes", "progress"]) {
        const image = byId(`${name}-png`);
        const src = URL.createObjectURL(await call(`page/${name}.png`));
        URL.revokeObjectURL(image.src);
        Object.assign(image, { src, hidden: false });
        say("no-picture", "");
      }
      this.#judged = version;
    } catch (error) {
      if (error.status) say("no-picture", `No picture: ${error.message}`);
      if (error.status === 400) this.#judged = version;
    }
    this.#busy = false;
  }

  #drawJudgement({ error, audit, auditing, suspects }) {
    byId("error").textContent = error;
    const waiting = auditing ? ` Still to answer: ${auditing}.` : "";
    byId("audit").textContent = `${audit || "An audit measures the error without trusting the model"}.${waiting}`;
    const state = JSON.stringify(suspects);
    if (state === this.#suspects) return;
    this.#suspects = state;
    const none = make("p", { className: "muted" }, "None stands out.");
    byId("suspects").replaceChildren(...(suspects.length ? suspects.map((one) => this.#formFor(one)) : [none]));
  }

  #formFor(suspect) {
    const { isNumeric, classes, readOnly } = this.hand.campaign;
    const fields = Object.entries(suspect.answer).map(([name, value]) => {
      const options = classes.map(([label]) => new Option(label, label));
      const field = isNumeric ? make("input") : make("select", {}, ...options);
      return [name, Object.assign(field, { value, required: true, ariaLabel: name, title: name })];
    });
    const onsubmit = (event) => {
      event.preventDefault();
      const answer = Object.fromEntries(fields.map(([name, field]) => [name, field.value]));
      this.#change("page/correct", { row: suspect.row, answer: { ...suspect.item, ...answer } });
    };
    const cells = (suspect.settings ?? suspect.columns).map((pair) => pair.join(" "));
    const words = suspect.texts?.map(([, text]) => text).join(" ") || cells.join(", ");
    const opinion = `Answered ${Object.values(suspect.answer).join(", ")}, but the others suggest ${suspect.prediction}. Chance that it is wrong: ${percent(suspect.chance)}.`;
    return make(
      "form",
      { onsubmit },
      suspect.image && imageOf(suspect),
      make("div", {}, make("p", { className: "clipped" }, suspect.title && make("b", {}, `${suspect.title} `), words), make("p", { className: "muted" }, opinion)),
      make("fieldset", { disabled: readOnly }, ...fields.map(([, field]) => field), make("button", {}, "Change")),
    );
  }
}
