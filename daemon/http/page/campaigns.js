import { get } from "./api.js";
import { byId, facts, html } from "./dom.js";
import { VERDICTS, counted, moment, number, short } from "./format.js";
import { labelButtons, row } from "./rows.js";

const breakdown = (counts) =>
  VERDICTS.filter((name) => counts[name]).map((name) => `${number(counts[name])} ${name}`).join(", ");

function detailsOf(campaign) {
  const senders = campaign.senders.flatMap(({ sender, messages }) =>
    [html("dt", {}, `${number(messages)} ×`), html("dd", {}, sender)]);
  return [
    html("div", {}, html("h3", {}, counted(campaign.distinct_senders, "sender")), html("dl", { class: "facts" }, senders)),
    html("dl", { class: "facts" }, facts({
      First: moment(campaign.first),
      Last: moment(campaign.last),
      Learnt: breakdown(campaign.labels),
      Id: campaign.id,
    })),
  ];
}

function campaignRow(campaign) {
  const verdict = VERDICTS.find((name) => campaign.verdicts[name] === campaign.size) ?? "unsure";
  return row({
    badge: html("span", { class: `badge ${verdict}` }, short(campaign.size), html("small", {}, "copies")),
    subject: campaign.subject,
    about: [
      html("time", {}, moment(campaign.last)),
      html("bdi", {}, `${breakdown(campaign.verdicts)} from ${counted(campaign.distinct_senders, "sender")}`),
      campaign.mixed && html("span", { class: "tag unsure" }, "mixed"),
    ],
    buttons: labelButtons({
      path: "campaigns/learn",
      id: campaign.id,
      label: VERDICTS.find((name) => campaign.labels[name] === campaign.size),
      names: { spam: "All junk", ham: "None junk" },
      announce: ({ learnt, relabelled }, label) => `Learnt ${counted(learnt + relabelled, "message")} as ${label}.`,
    }),
    details: () => detailsOf(campaign),
  });
}

export async function loadCampaigns() {
  const note = byId("campaign-note");
  note.textContent = "Looking for near-copies…";
  byId("campaign-list").replaceChildren();
  try {
    const { campaigns } = await get("campaigns");
    byId("campaign-list").replaceChildren(...campaigns.map(campaignRow));
    note.textContent = campaigns.length ? "Near-copies in recent mail, largest group first." : "History holds no near-copies.";
  } catch (error) {
    note.textContent = error.message;
  }
}
