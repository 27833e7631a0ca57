// Printing the summary as the situation report.

import "./desk.js";

document.querySelector("#print")?.addEventListener("click", () => print());
