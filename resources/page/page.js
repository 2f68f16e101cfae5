// Opens the groups of a model's page, and searches and inspects its nodes. The drawings are ready
// made; ui/pictures/web_page.cpp describes the data. A model's text only ever becomes textContent.
const { summary, groups, nodes, details } = JSON.parse(byId("model").textContent);
const drawings = document.querySelectorAll("template");
const mostResults = 50;
let shownGroup = 0;

function byId(id) {
  return document.getElementById(id);
}

function element(tag, text, onClick) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (onClick) made.addEventListener("click", onClick);
  return made;
}

function showGroup(index) {
  shownGroup = index;
  byId("drawing").replaceChildren(drawings[groups[index][2]].content.cloneNode(true));
  byId("drawing").classList.toggle("figure", index === 0);
  byId("drawing").scrollTo(0, 0);
  const path = [index];
  while (path[0] !== 0) path.unshift(groups[path[0]][1]);
  const crumb = (group) => element("button", groups[group][0], () => openGroup(group));
  byId("path").replaceChildren(...path.map(crumb));
}

// The address names the group, so that the browser's Back leads out of it.
function openGroup(index) {
  showGroup(index);
  location.hash = index;
}

function followAddress() {
  const index = Number(location.hash.slice(1));
  if (index !== shownGroup && groups[index]) showGroup(index);
}

function showNode(index) {
  const [name, operator, rows, group, card] = nodes[index];
  if (!groups[shownGroup][3].includes(card)) openGroup(groups[0][3].includes(card) ? 0 : group);
  document.querySelector(".selected")?.classList.remove("selected");
  const box = document.querySelector(`main [data-box="${groups[shownGroup][3].indexOf(card)}"]`);
  box.classList.add("selected");
  box.scrollIntoView({ block: "nearest", inline: "nearest" });
  const list = element("dl", "");
  list.append(...details[rows].map((text, place) => element(place % 2 ? "dd" : "dt", text)));
  byId("node").replaceChildren(element("h2", operator), element("p", name), list);
  byId("hint").hidden = true;
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (node) => {
    const text = `${node[0]} ${node[1]}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const found = words.length ? [...nodes.keys()].filter((i) => nodes[i] && matches(nodes[i])) : [];
  const row = (index) => element("button", nodes[index][0], () => showNode(index));
  const count = found.length === 1 ? "1 node" : `${found.length.toLocaleString()} nodes`;
  byId("results").replaceChildren(
    element("p", words.length ? count : ""),
    ...found.slice(0, mostResults).map(row),
  );
}

byId("drawing").addEventListener("click", ({ target }) => {
  const { box, frame } = target.closest("[data-box], [data-frame]")?.dataset ?? {};
  const clicked = groups[shownGroup][3][box];
  if (clicked >= 0) showNode(clicked);
  else if (clicked < 0) openGroup(-clicked);
  else if (frame && target.matches("text")) openGroup(Number(frame));
});
byId("search").addEventListener("input", search);
byId("search").addEventListener("keydown", ({ key }) => {
  if (key === "Enter") document.querySelector("#results button")?.click();
});
addEventListener("hashchange", followAddress);
byId("summary").textContent = summary;
showGroup(0);
followAddress();
