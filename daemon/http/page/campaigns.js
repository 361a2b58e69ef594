import { byId, chosen, facts, html } from "./dom.js";
import { VERDICTS, counted, moment, number, short } from "./format.js";
import { labelButtons } from "./labels.js";
import { pagedList } from "./paged-list.js";
import { row } from "./rows.js";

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
      Id: campaign.id,
    })),
  ];
}

// What it has been taught as, and until then whether it needs a look.
function tagsOf({ size, labels, mixed, partly_got_through: partly }) {
  const tag = (text, tone = "") => html("span", { class: `tag ${tone}` }, text);
  const taught = VERDICTS.filter((label) => labels[label]).map((label) =>
    tag(`${labels[label] < size ? `${number(labels[label])} of ${number(size)} ` : ""}taught as ${label}`));
  const needsLook = mixed && labels.spam + labels.ham < size;
  return needsLook ? [tag(partly ? "partly got through" : "mixed", "unsure"), ...taught] : taught;
}

function campaignRow(campaign) {
  const tags = html("span", { class: "tags" }, tagsOf(campaign));
  const verdict = VERDICTS.find((name) => campaign.verdicts[name] === campaign.size) ?? "unsure";
  return row({
    badge: html("span", { class: `badge ${verdict}` }, short(campaign.size), html("small", {}, "copies")),
    subject: campaign.subject,
    about: [
      html("time", {}, moment(campaign.last)),
      html("bdi", {}, `${breakdown(campaign.verdicts)} from ${counted(campaign.distinct_senders, "sender")}`),
      tags,
    ],
    buttons: labelButtons({
      prefix: "campaigns/",
      item: campaign,
      names: { spam: "All junk", ham: "None junk" },
      announce: ({ learnt, relabelled }, label) => `Learnt ${counted(learnt + relabelled, "message")} as ${label}.`,
      onChange: (changed) => tags.replaceChildren(...tagsOf(changed)),
    }),
    details: () => detailsOf(campaign),
  });
}

export const loadCampaigns = pagedList(byId("campaign-list"), {
  path: "campaigns",
  query: () => ({ since: `${chosen("period")}d` }),
  present: ({ campaigns, total, next }) => ({
    rows: campaigns.map(campaignRow),
    note: total
      ? `${counted(total, "campaign")} in this period: first those that partly got through, then the largest.`
      : "History holds no near-copies from this period.",
    next: next && { before: next },
  }),
});
