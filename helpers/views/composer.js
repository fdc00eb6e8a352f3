// The box in which a chat message is typed. Its whole text travels with the key that sends it.
function render({ model, el }) {
  el.innerHTML = `<div class="course-unsent"></div>
    <form class="course-composer" data-lm-suppress-shortcuts="true">
      <textarea rows="2"></textarea><button class="jupyter-button mod-primary"></button>
    </form>`;
  const [unsent, form] = el.children;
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
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!box.value.trim()) return;
    const line = unsent.appendChild(document.createElement("div")); // until the kernel is free
    line.id = `unsent-${Math.random()}`;
    line.textContent = box.value;
    model.send({ id: line.id, text: box.value });
    box.value = "";
  };
  model.on("msg:custom", ({ id, taken }) => {
    const line = [...unsent.children].find((child) => child.id === id);
    if (line && !taken) box.value = [line.textContent, box.value].filter(Boolean).join("\n");
    line?.remove();
  });
}
export default { render };
