import { add, api, find } from "./common.js";

const POLL_MILLISECONDS = 2000; // how soon an approver's decision appears
const path = () => `conversations/${encodeURIComponent(find("#conversation").value)}`;
let shown = "";

async function refresh() {
  const json = await (await api(path())).text();
  if (json === shown || find("button").disabled) return; // nothing is new, or a reply is arriving
  shown = json;
  const { user, messages, waiting } = JSON.parse(json);
  find("h1").textContent = `Chat as ${user}`;
  find("[role=alert]").textContent = find("main").textContent = "";
  for (const { role, text } of messages) if (text) add(find("main"), "p", text, role);
  for (const { tool, args } of waiting)
    add(find("main"), "p", `Waiting for approval: ${tool} ${JSON.stringify(args)}`, "waiting");
}

async function send(input) {
  const response = await api(path(), { text: input.value });
  add(find("main"), "p", input.value, "human");
  input.value = "";
  const reply = add(find("main"), "p", "", "ai");
  const page = new WritableStream({ write: (piece) => reply.append(piece) });
  await response.body.pipeThrough(new TextDecoderStream()).pipeTo(page);
}

find("form").onsubmit = (event) => {
  event.preventDefault();
  find("button").disabled = true;
  send(find("#text")).finally(() => (find("button").disabled = false)).then(refresh);
};
setInterval(refresh, POLL_MILLISECONDS);
refresh();
