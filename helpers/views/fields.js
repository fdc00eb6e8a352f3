const outermost = (el) => {
  const parent = el.parentElement?.closest(".jupyter-widgets");
  return parent ? outermost(parent) : el;
};
export default () => {
  let draft;  // this tab's own, and kept when the field is drawn again
  return {render({model, el}) {
    const choices = model.get("labels");
    const tag = choices.length ? "select" : model.get("lines") > 1 ? "textarea" : "input";
    const [label, title, input] = ["label", "span", tag].map((t) => document.createElement(t));
    if (choices.length && !model.get("text")) input.add(new Option("", ""));
    choices.forEach((text, index) => input.add(new Option(text, index)));
    title.textContent = input.ariaLabel = model.get("label");
    Object.assign(input, {placeholder: model.get("placeholder"), rows: model.get("lines")});
    Object.assign(input.dataset, {field: model.get("key"), lmSuppressShortcuts: "true"});
    input.value = draft ?? model.get("text");
    input.disabled = model.get("disabled");
    input.oninput = () => { draft = input.value; };
    model.on("change:text", () => { input.value = draft = model.get("text"); });
    model.on("change:disabled", () => { input.disabled = model.get("disabled"); });
    model.on("msg:custom", (message) => { if (message.do === "focus") input.focus(); });
    label.className = "course-field";
    label.append(title, input);
    el.append(label);
    const send = (event) => {
      const button = event.target.closest?.("button[class*=course-submit-]");
      if (!button || !outermost(button).contains(el)) return;
      event.stopImmediatePropagation();  // this message stands for the button's own
      const fields = [...outermost(button).querySelectorAll("[data-field]")];
      const texts = Object.fromEntries(fields.map((f) => [f.dataset.field, f.value]));
      model.send({button: button.className.match(/course-submit-(\w+)/)[1], texts});
    };
    document.addEventListener("click", send, true);
    return () => document.removeEventListener("click", send, true);
  }};
};
