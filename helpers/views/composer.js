// The box in which a chat message is typed. Its whole text travels with the key that sends it.
function render({ model, el }) {
  el.innerHTML = `<div class="course-unsent"></div><div class="course-suggestions"></div>
    <form class="course-composer" data-lm-suppress-shortcuts="true">
      <textarea rows="2"></textarea><button class="jupyter-button mod-primary"></button>
    </form>`;
  const [unsent, suggestions, form] = el.children;
  const [box, button] = form.children;
  box.ariaLabel = box.placeholder = model.get("label");
  button.textContent = model.get("action");
  box.onkeydown = (event) => {
    // An input method's Enter ends a syllable. Safari marks it only by the key code.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    event.stopPropagation(); // Shift+Enter is the notebook's key for running a cell
    if (event.shiftKey) box.setRangeText("\n", box.selectionStart, box.selectionEnd, "end");
    else form.requestSubmit();
  };
  const send = (text) => {
    const line = unsent.appendChild(document.createElement("div")); // until the kernel is free
    line.id = `unsent-${Math.random()}`;
    line.textContent = text;
    model.send({ id: line.id, text, stops: model.get("stops") });
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (box.value.trim()) send(box.value);
    box.value = "";
  };
  for (const text of model.get("suggestions")) {
    const suggestion = suggestions.appendChild(document.createElement("button"));
    suggestion.textContent = text;
    suggestion.onclick = (event) => event.detail < 2 && send(text); // a double click sends once
  }
  model.on("msg:custom", ({ id, accepted }) => {
    const line = [...unsent.children].find((child) => child.id === id);
    if (line && !accepted) box.value = [box.value, line.textContent].filter(Boolean).join("\n");
    line?.remove();
  });
}
export default { render };
