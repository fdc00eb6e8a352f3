import { add, api, find } from "./common.js";

function addCard({ id, requester, tool, args }) {
  const card = add(find("main"), "fieldset");
  add(card, "legend", `${requester} asks for ${tool}`);
  for (const [name, value] of Object.entries(args)) add(card, "p", `${name}: ${JSON.stringify(value)}`);
  const reason = add(add(card, "label", "Reason, if you reject "), "input");
  const decide = async (approved) => {
    const { status, result } = await (await api(`approvals/${id}`, { approved, reason: reason.value })).json();
    card.disabled = true;
    return `You ${status} this request. ${result ?? "It has not been carried out yet."}`;
  };
  for (const [label, approved] of [["Approve", true], ["Reject", false]])
    add(card, "button", label).onclick = async () =>
      (outcome.textContent = await decide(approved).catch((error) => error.message));
  const outcome = add(card, "output");
}

// The list never refreshes by itself: a card must not move just before someone clicks it.
api("approvals").then(async (response) => {
  const requests = await response.json();
  add(find("main"), "p", `Requests: ${requests.length}. Reload the page to see new ones.`);
  requests.forEach(addCard);
});
