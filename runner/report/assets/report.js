// Search, filters and navigation. The page is whole without them, and they never turn text into markup.
//
// The address holds the view, as "#case-NAME?verdict=breached&q=words", so that Back, a reload and a copied link all
// show it again. It is all in the fragment, since a CI server may have signed the rest of the address.
"use strict";

const FIRST_PAGE = 25;
const FACETS = ["verdict", "severity", "impact", "cause", "category"];

/** @typedef {{open: string[], all: boolean}} Unfolded What an entry of the history keeps beside its address. */

/** @param {string} selector */
const one = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} selector */
const every = (selector) => /** @type {HTMLElement[]} */ (Array.from(document.querySelectorAll(selector)));

const cases = /** @type {HTMLDetailsElement[]} */ (every("#list > details"));
const verdicts = new Set(cases.map((item) => item.dataset.verdict));
const search = /** @type {HTMLInputElement} */ (one("#search"));
/** @type {HTMLSelectElement[]} */
const selects = [];
/** @type {string[]} */
let texts = [];
let showingAll = false;
/** The id of what the address points at, or "". */
let place = "";

function addNavigation() {
	for (const heading of every("h2")) {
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
	/** @type {Map<string, number>} */
	const counts = new Map();
	for (const value of cases.map((item) => item.dataset[facet] ?? "").filter(Boolean))
		counts.set(value, (counts.get(value) ?? 0) + 1);
	select.name = facet;
	select.autocomplete = "off"; // or the browser would restore the control, and not the list
	select.setAttribute("aria-label", `Filter by ${facet}`);
	select.add(new Option(`any ${facet}`, ""));
	for (const [value, count] of counts)
		select.add(new Option(`${value} (${count})`, value));
	select.hidden = counts.size === 0;
	selects.push(select);
	one("#filters").append(select);
}

/**
 * Every probe's account says that its control "breached", so a verdict's name is looked for in the badge alone.
 * @param {number} index
 * @param {string} word
 */
function caseHas(index, word) {
	if (verdicts.has(word) || ["breached", "held"].includes(word))
		return cases[index].dataset.verdict === word;
	if (texts.length === 0)
		texts = cases.map((item) => (item.textContent ?? "").toLowerCase());
	return texts[index].includes(word);
}

function applyFilters() {
	const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
	let matching = 0;
	cases.forEach((item, index) => {
		const matches = selects.every((select) => !select.value || item.dataset[select.name] === select.value) &&
			words.every((word) => caseHas(index, word));
		matching += Number(matches);
		item.hidden = !matches;
		item.classList.toggle("beyond", !showingAll && matching > FIRST_PAGE && !item.open);
	});
	one("#tally span").textContent = `${matching} of ${cases.length} cases match.`;
	one("#tally button").hidden = showingAll || matching <= FIRST_PAGE;
}

function saveView() {
	const chosen = [search, ...selects].filter((control) => control.value);
	const query = new URLSearchParams(chosen.map((control) => [control.name, control.value])).toString();
	const fragment = encodeURI(place).replaceAll("?", "%3F") + (query && `?${query}`);
	/** @type {Unfolded} */
	const unfolded = { open: cases.filter((item) => item.open).map((item) => item.id), all: showingAll };
	history.replaceState(unfolded, "", fragment ? `#${fragment}` : location.href.split("#")[0]);
}

/** @returns {[HTMLElement | null, URLSearchParams | null]} What the address points at, and its filters if it has any. */
function readAddress() {
	const fragment = location.hash.slice(1);
	/** @param {string} id */
	const find = (id) => document.getElementById(id) ?? every("[id]").find((other) => encodeURI(other.id) === id) ?? null;
	const [id, query] = find(fragment) ? [fragment] : fragment.split("?");
	return [find(id.replaceAll("%3F", "?")), query === undefined ? null : new URLSearchParams(query)];
}

/** @param {URLSearchParams | null} query */
function setFilters(query) {
	for (const control of [search, ...selects]) {
		const value = query?.get(control.name) ?? "";
		if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value))
			control.add(new Option(`${value} (0)`, value));
		control.value = value;
	}
}

/** Shows the view that the address names. After Back or a reload, the browser itself restores the scrolling. */
function loadView() {
	const [target, query] = readAddress();
	const unfolded = /** @type {Unfolded | null} */ (history.state);
	place = target?.id ?? "";
	// A plain link leaves the filters as they are, unless they hide what it points at.
	if (query || unfolded || target?.hidden)
		setFilters(query);
	if (unfolded) {
		showingAll = unfolded.all;
		cases.forEach((item) => { item.open = unfolded.open.includes(item.id); });
	}
	for (let fold = target?.closest("details"); fold; fold = fold.parentElement?.closest("details"))
		fold.open = true;
	every(".property").forEach((item) => item.classList.toggle("chosen", item === target));
	applyFilters();
	saveView();
	if (target && !unfolded)
		arriveAt(target);
}

/** @param {HTMLElement} target */
function arriveAt(target) {
	const tile = every(".map .tile").find((other) => other.getAttribute("href") === `#${target.id}`);
	target.scrollIntoView({ block: tile ? "nearest" : "start" });
	// Following a link moves the focus after this, so ours must come later still.
	const control = /** @type {HTMLElement | null} */ (tile ?? target.querySelector(":scope > summary"));
	setTimeout(() => control?.focus({ preventScroll: true }));
}

/** @param {HTMLDetailsElement} item */
function watchCase(item) {
	// Not "toggle", which also comes, late, for the cases that loadView opens.
	item.querySelector("summary")?.addEventListener("click", (event) => {
		event.preventDefault();
		item.open = !item.open;
		place = item.open ? item.id : "cases";
		saveView();
	});
}

function showAll() {
	const next = /** @type {HTMLElement | null} */ (document.querySelector(".beyond:not([hidden]) summary"));
	showingAll = true;
	applyFilters();
	saveView();
	next?.focus();
}

function addFilters() {
	FACETS.forEach(addSelect);
	cases.forEach(watchCase);
	one("#filters").hidden = one("#tally").hidden = false;
	one("#filters").addEventListener("input", () => {
		place = "cases";
		applyFilters();
		saveView();
	});
	one("#tally button").addEventListener("click", showAll);
	addEventListener("popstate", loadView);
	addEventListener("keydown", (event) => {
		if (event.key === "/" && document.activeElement !== search) {
			event.preventDefault();
			search.focus();
		}
	});
	loadView();
}

/** The whole map of properties is one stop of Tab, and the arrow keys move within it. */
function addArrowKeys() {
	const tiles = every(".map .tile");
	/** @param {HTMLElement} stop */
	const makeStop = (stop) => tiles.forEach((tile) => { tile.tabIndex = tile === stop ? 0 : -1; });
	makeStop(tiles[0]);
	tiles.forEach((tile, index) => {
		const section = tile.closest("dd");
		/** @type {Record<string, Element | null | undefined>} */
		const neighbours = {
			ArrowLeft: tiles[index - 1], ArrowRight: tiles[index + 1], Home: tiles[0], End: tiles.at(-1),
			ArrowUp: section?.previousElementSibling?.previousElementSibling?.querySelector(".tile"),
			ArrowDown: section?.nextElementSibling?.nextElementSibling?.querySelector(".tile"),
		};
		tile.addEventListener("focus", () => makeStop(tile));
		tile.addEventListener("keydown", (event) => {
			const next = neighbours[event.key];
			if (next instanceof HTMLElement && !event.altKey) {
				event.preventDefault();
				next.focus();
			}
		});
	});
}

function unfoldCausesForPrint() {
	const closed = /** @type {HTMLDetailsElement[]} */ (every("main > .fold:not([open])"));
	closed.forEach((item) => { item.open = true; });
	addEventListener("afterprint", () => closed.forEach((item) => { item.open = false; }), { once: true });
}

/** The file is the same wherever it lies, so only now can its commands name the results.json beside it. */
function locateResults() {
	const path = decodeURIComponent(new URL("results.json", location.href).pathname);
	const word = /^[\w/.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
	for (const label of every(".case dt")) {
		const command = label.textContent === "replay" ? label.nextElementSibling?.querySelector("code") : null;
		if (command)
			command.textContent = (command.textContent ?? "").replace(" --from results.json", () => ` --from ${word}`);
	}
}

// The pages that compare have no cases, and need none of this.
if (search) {
	addNavigation();
	addArrowKeys();
	addFilters();
	addEventListener("beforeprint", unfoldCausesForPrint);
	if (location.protocol === "file:")
		locateResults();
}
