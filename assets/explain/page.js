const byId = id => document.getElementById(id);
const fields = Array.from(document.querySelectorAll(".field"));
const openAtFirst = new Set(fields.filter(field => field.open));
const setOpen = isOpen => fields.forEach(field => { field.open = isOpen(field); });

// Keeps the fields whose name has the text, or with a dot whose path has it, and those above and below them.
function search(text) {
  const nameOf = field => text.includes(".") ? field.dataset.path.split("[*]").join("") : field.querySelector(".name").textContent;
  const matches = fields.filter(field => nameOf(field).toLowerCase().includes(text));
  const above = new Set();
  const shown = new Set(matches);
  for (const match of matches) {
    for (let parent = match; (parent = parent.parentElement.closest(".field")); ) above.add(parent);
  }
  for (const field of fields) {
    if (shown.has(field.parentElement)) shown.add(field);
    field.hidden = !shown.has(field) && !above.has(field);
  }
  setOpen(field => (text ? above : openAtFirst).has(field));
  byId("no-match").hidden = matches.length > 0;
}

byId("search").addEventListener("input", event => search(event.target.value.trim().toLowerCase()));
byId("unfold").addEventListener("click", () => setOpen(() => true));
byId("fold").addEventListener("click", () => setOpen(() => false));
byId("tools").hidden = false;
