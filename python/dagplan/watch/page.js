// Opens a plan's own page, which is stored inside the profile, in a frame over it.

const dialog = document.querySelector("dialog");
const frame = dialog.querySelector("iframe");
let pages;

document.addEventListener("click", (event) => {
  const number = event.target.dataset.plan;
  if (number === undefined) return;
  pages ??= JSON.parse(document.getElementById("plans").textContent);
  URL.revokeObjectURL(frame.src);
  // The page links to its own fragments, which works only if it has an address.
  frame.src = URL.createObjectURL(new Blob([pages.start, pages.ends[number]], { type: "text/html" }));
  dialog.showModal();
});
document.body.dataset.shows = location.hash;
