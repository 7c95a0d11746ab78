// Conveniences only: every page works without them.
"use strict";

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain HTTP has no clipboard API.
  const area = Object.assign(document.createElement("textarea"), { value: text });
  document.body.append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  if (!copied) throw new Error("The browser refused to copy");
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    const text = document.getElementById(button.dataset.copy).textContent;
    button.textContent = await copy(text).then(() => "Copied", () => "Could not copy");
    setTimeout(() => (button.textContent = label), 2000);
  });
}

for (const all of document.querySelectorAll("[data-all]")) {
  all.closest("label").hidden = false;
  all.addEventListener("change", () => {
    for (const box of all.form.querySelectorAll("[type=checkbox][name=id]")) box.checked = all.checked;
  });
}

// Behind a load balancer, the second of a double click could reach a server that has not seen the first.
for (const form of document.querySelectorAll("form[method=post]")) {
  let sent = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sent < 2000) event.preventDefault();
    else sent = event.timeStamp;
  });
}

// A browser may keep a page alive for Back whatever its headers say, and the person may since have signed out.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector(".account")) location.reload();
});

// An address that people pass on should hold only the filters that are set.
for (const form of document.querySelectorAll("form.filters")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
}

// The grid of commits is one stop for Tab, and arrow keys move within it.
for (const grid of document.querySelectorAll(".scroll.newest")) {
  grid.scrollLeft = grid.scrollWidth;
  const links = [...grid.querySelectorAll("a")];
  const enter = (link) => links.forEach((each) => (each.tabIndex = each === link ? 0 : -1));
  enter(links.at(-1));
  grid.addEventListener("focusin", ({ target }) => enter(target));
  grid.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const cell = event.target.closest("td, th");
    if (!step || !cell || event.altKey || event.metaKey) return;
    event.preventDefault();
    const { rows } = cell.closest("table");
    let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
    for (let next; (next = rows[(row += step[0])]?.cells[(column += step[1])]); ) {
      if (next.querySelector("a")) return next.querySelector("a").focus();
    }
  });
}
