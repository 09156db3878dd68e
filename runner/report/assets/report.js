// Search, filters and navigation. The page is whole without them, and they never turn text into markup.
"use strict";

const FIRST_PAGE = 25;
const FACETS = ["outcome", "category", "severity"];

/** @param {string} selector */
const one = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const cases = Array.from(document.querySelectorAll("details"));
const search = /** @type {HTMLInputElement} */ (one("#search"));
/** @type {HTMLSelectElement[]} */
const selects = [];
/** @type {string[]} */
let texts = [];
let showingAll = false;

function addNavigation() {
	for (const heading of document.querySelectorAll("h2")) {
		const link = document.createElement("a");
		link.href = `#${heading.id}`;
		link.textContent = heading.textContent;
		one("nav").append(link);
	}
	one("nav").hidden = false;
}

/** @param {string} facet */
function addSelect(facet) {
	const select = document.createElement("select");
	const values = cases.map((item) => item.dataset[facet] ?? "").filter(Boolean);
	select.name = facet;
	select.setAttribute("aria-label", `Filter by ${facet}`);
	select.add(new Option(`any ${facet}`, ""));
	for (const value of new Set(values))
		select.add(new Option(`${value} (${values.filter((other) => other === value).length})`, value));
	select.hidden = values.length === 0;
	selects.push(select);
	one("#filters").append(select);
}

function applyFilters() {
	const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
	if (words.length > 0 && texts.length === 0)
		texts = cases.map((item) => (item.textContent ?? "").toLowerCase());
	let matching = 0;
	cases.forEach((item, index) => {
		const matches = selects.every((select) => !select.value || item.dataset[select.name] === select.value) &&
			words.every((word) => texts[index].includes(word));
		matching += Number(matches);
		item.hidden = !matches;
		item.classList.toggle("beyond", !showingAll && matching > FIRST_PAGE && !item.open);
	});
	one("#tally span").textContent = `${matching} of ${cases.length} cases match.`;
	one("#tally button").hidden = showingAll || matching <= FIRST_PAGE;
}

function showAll() {
	const next = /** @type {HTMLElement | null} */ (document.querySelector(".beyond:not([hidden]) summary"));
	showingAll = true;
	applyFilters();
	next?.focus();
}

/**
 * Opens the case that a link names, even if the filters hide it.
 * @param {string} hash
 */
function reveal(hash) {
	const item = cases.find((other) => hash === `#${other.id}` || hash === `#${encodeURI(other.id)}`);
	if (!item)
		return;
	if (item.hidden)
		for (const control of [search, ...selects])
			control.value = "";
	item.open = true;
	applyFilters();
	item.scrollIntoView();
	// Following a link moves the focus after this, so ours must come later still.
	setTimeout(() => item.querySelector("summary")?.focus());
}

function openFindingsForPrint() {
	const closed = cases.filter((item) => !item.open && !["pass", "skip"].includes(item.dataset.outcome ?? ""));
	closed.forEach((item) => { item.open = true; });
	addEventListener("afterprint", () => closed.forEach((item) => { item.open = false; }), { once: true });
}

/** The file is the same wherever it lies, so only now can its commands name the results.json beside it. */
function locateResults() {
	const path = decodeURIComponent(new URL("results.json", location.href).pathname);
	const word = /^[\w/.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
	for (const label of document.querySelectorAll(".case dt")) {
		const command = label.textContent === "replay" ? label.nextElementSibling?.querySelector("code") : null;
		if (command)
			command.textContent = (command.textContent ?? "").replace(" --from results.json", () => ` --from ${word}`);
	}
}

function addFilters() {
	FACETS.forEach(addSelect);
	one("#filters").hidden = one("#tally").hidden = false;
	one("#filters").addEventListener("input", applyFilters);
	one("#tally button").addEventListener("click", showAll);
	addEventListener("hashchange", () => reveal(location.hash));
	addEventListener("beforeprint", openFindingsForPrint);
	addEventListener("click", ({ target }) => {
		if (target instanceof HTMLAnchorElement)
			reveal(target.hash);
	});
	addEventListener("keydown", (event) => {
		if (event.key === "/" && document.activeElement !== search) {
			event.preventDefault();
			search.focus();
		}
	});
	applyFilters();
	reveal(location.hash);
}

addNavigation();
if (search)
	addFilters();
if (location.protocol === "file:")
	locateResults();
