export const find = (selector) => document.querySelector(selector);
onunhandledrejection = ({ reason }) => (find("[role=alert]").textContent = reason.message);

// Each tab keeps its own token, so you can be the requester in one and the approver in another.
find("#token").oninput = ({ target }) => {
  sessionStorage.token = target.value.replace(/[\s",]/g, "");
  location.reload();
};

export async function api(path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch(`api/${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
}

// Text always goes into textContent and never into innerHTML, so it cannot become markup.
export const add = (parent, tag, textContent = "", className = "") =>
  parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
