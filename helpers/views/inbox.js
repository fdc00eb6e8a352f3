// One browser tab's view of an Inbox. The kernel sends a page as named blocks of HTML.
export default {
  render({ model, el }) {
    const view = Math.random().toString(36).slice(2);
    const blocks = new Map(); // kept after a change of page, with whatever was typed in them
    const page = el.appendChild(document.createElement("div"));
    page.className = "course-inbox";

    // A block that has not changed is not touched, so typing in it is never interrupted.
    function draw(sent) {
      const wanted = sent.map(([name, html]) => {
        if (!blocks.has(name)) blocks.set(name, document.createElement("div"));
        const block = blocks.get(name);
        if (block.sentHtml === html) return block;
        // A row never gets shorter, or the next ticket's buttons could move under the pointer.
        if (/^(ticket|order):/.test(name)) block.style.minHeight = `${block.offsetHeight}px`;
        block.innerHTML = block.sentHtml = html;
        return block;
      });
      for (const block of [...page.children]) if (!wanted.includes(block)) block.remove();
      wanted.forEach((block, n) => {
        if (page.children[n] !== block) page.insertBefore(block, page.children[n] ?? null);
      });
    }

    // The click and the typed text travel in one message, so a busy kernel gets both.
    page.onclick = (event) => {
      const button = event.target.closest("button");
      if (!button || (button.value && event.detail > 1)) return; // half of a double click
      const inputs = [...page.querySelectorAll("input")];
      const typed = Object.fromEntries(inputs.map((input) => [input.name, input.value]));
      model.send({ view, action: button.name, target: button.value, typed });
    };

    function receive(message) {
      if (message.view === view) draw(message.blocks);
      else if (message.desk_changed) model.send({ view, action: "redraw" });
    }

    draw(model.get("first_blocks"));
    model.on("msg:custom", receive);
    model.send({ view, action: "refresh" });
    return () => model.off("msg:custom", receive);
  },
};
