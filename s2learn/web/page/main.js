// Chooses the view, and keeps it in step with the server.
"use strict";

const HEARTBEAT = 1000; // ms

const hand = new Hand(draw);
const views = { label: new Labelling(hand), watch: new Watching(hand) };

function draw() {
  const { campaign } = hand;
  if (!campaign) return;
  if (!Object.hasOwn(views, location.hash.slice(1))) {
    // A box with answers is probably run by a program, whose asks a visitor should not disturb.
    const watching = campaign.readOnly || (campaign.isBox && campaign.answers);
    history.replaceState(null, "", watching ? "#watch" : "#label");
  }
  const view = location.hash.slice(1);
  for (const name of Object.keys(views)) {
    byId(name).hidden = name !== view;
    byId(`to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  byId("tally").textContent = `${counted(campaign.answers, "answer")} · ${campaign.pending} pending`;
  byId("read-only").hidden = !campaign.readOnly;
  hand.wanted = view === "label";
  views[view].draw();
}

addEventListener("hashchange", () => {
  draw();
  hand.sync();
});
hand.wanted = location.hash === "#label";
hand.sync();
setInterval(() => hand.sync(), HEARTBEAT);
