// A message's row, with the details that it opens.

import { facts, html } from "./dom.js";
import { moment, percent, signed } from "./format.js";
import { labelButtons } from "./labels.js";
import { listButtons } from "./lists.js";
import { row } from "./rows.js";

const MOST_ADDRESSES_IN_ROW = 3;

function totalList(totals) {
  const strongest = Math.max(...totals.map(({ weight }) => Math.abs(weight))) || 1;
  return html("ul", { class: "reasons" }, totals.map(({ name, weight, examples }) =>
    html("li", { class: weight > 0 ? "spam" : "ham" },
      html("span", {}, name, html("small", {}, examples.map((example) => html("bdi", {}, example)))),
      html("span", { class: "track" }, html("i", { style: { width: `${(50 * Math.abs(weight)) / strongest}%` } })),
      html("b", {}, signed(weight, 2)))));
}

const isJudged = (message) => message.verdict !== "unjudged";
const listed = (addresses) => addresses.replaceAll(" ", ", ");

// The name is isolated, so that a sender cannot make it reorder the address.
const senderOf = ({ sender, sender_name: name }) =>
  html("span", { class: "sender" }, name && [html("bdi", {}, name), " "], html("bdi", {}, name ? `<${sender}>` : sender));

function addressedOf({ addressed_to: addressed }) {
  const addresses = addressed.split(" ");
  const others = addresses.splice(MOST_ADDRESSES_IN_ROW).length;
  return addressed && html("span", { class: "addressed" },
    "to ", html("bdi", {}, addresses.join(", ")), others && ` and ${others} more`);
}

function detailsOf(message) {
  return [
    html("div", {},
      html("p", { class: "why" }, message.explanation),
      isJudged(message) && html("h3", {}, `The score of ${signed(message.score, 2)} `, html("small", {}, "− good mail, + spam")),
      totalList(message.totals)),
    html("dl", { class: "facts" }, facts({
      "Decided by": message.decided_by,
      "Policy for": message.policy,
      Probability: isJudged(message) && !message.decided_by && `${percent(Math.min(message.probability, 1 - Number.EPSILON))} spam`,
      "Envelope from": message.envelope_sender,
      Client: message.client,
      To: listed(message.addressed_to),
      "Mailbox of": message.recipients !== message.addressed_to && listed(message.recipients),
      Time: new Date(message.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" }),
      Language: message.language,
      Category: message.category,
      "Queue id": message.queue_id,
      Id: message.id,
    })),
  ];
}

// `remarks` become tags, before those that any message can have.
export function messageRow(message, ...remarks) {
  const tag = (text) => text && html("span", { class: "tag" }, text);
  return row({
    badge: html("span", { class: `badge ${message.verdict}` },
      isJudged(message) ? [message.verdict, html("small", {}, signed(message.score))] : "none"),
    subject: message.subject,
    about: [html("time", {}, moment(message.time)), message.fate && html("b", { class: "fate" }, message.fate),
      senderOf(message), addressedOf(message), ...remarks.map(tag),
      tag(message.other_verdict && `trial; the other filter: ${message.other_verdict}`), tag(message.decided_by),
      tag(message.policy && `policy for ${message.policy}`), tag(message.category), tag(message.language)],
    buttons: isJudged(message) && labelButtons({
      item: message,
      names: { spam: "Junk", ham: "Not junk" },
      announce: (counts, label) => `${counts.known ? "Already learnt" : "Learnt"} as ${label}.`,
      others: listButtons(message),
    }),
    details: () => detailsOf(message),
  });
}
