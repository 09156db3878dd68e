/* The map of properties in report.html. */
#include "report/coverage.h"
#include "report/formats/html.h"

#define MOST_NAMED 8

/* The style sheet shows this only while the address names it. */
static void add_description(struct buf *out, const json_t *item)
{
	const char *id = json_get_text(item, "id", ""), *status = json_get_text(item, "status", "");
	AUTO_TABLE struct table cases = TABLE_OF_ITEMS;

	page_html_fill(out,
		       "<div class=\"property\" id=\"property-%s\"><p><b>%s: %s</b> <span class=\"%s\">%s</span></p>",
		       id, id, json_get_text(item, "title", ""), page_html_class(coverage_tone(status)), status);
	table_add_names(&cases, TONE_CASE, "", json_object_get(item, "cases"), MOST_NAMED);
	page_html_cell(out, cases.cells);
	buf_puts(out, "</div>");
}

static void add_section(struct buf *out, const char *name, const json_t *items)
{
	const json_t *item;

	page_html_fill(out, "<dt>%s</dt><dd><div class=\"tiles\">", name);
	FOR_EACH_ITEM (item, items) {
		const char *id = json_get_text(item, "id", ""), *status = json_get_text(item, "status", "");

		page_html_fill(
			out,
			"<a href=\"#property-%s\" class=\"tile %s\" title=\"%s: %s\">%s<span class=\"unseen\"> %s</span></a>",
			id, status, status, json_get_text(item, "title", ""), id, status);
	}
	buf_puts(out, "</div>");
	FOR_EACH_ITEM (item, items)
		add_description(out, item);
	buf_puts(out, "</dd>\n");
}

void html_properties(struct page *page, const struct report *report)
{
	static const char *const legend[] = {
		"held", "breached", "accepted", "inconclusive", "unsupported", "untested"
	};
	json_auto_t *by_section = json_object();
	json_t *item, *items;
	const char *section;

	FOR_EACH_ITEM (item, json_inner(report->coverage, "properties", "items"))
		json_array_append(json_member(by_section, json_get_text(item, "section", ""), json_array), item);
	if (json_object_size(by_section) == 0)
		return;
	page_heading(page, 2, "Properties");
	page_paragraph(page,
		       "Choose one to see its title and its cases; the arrow keys move between them. \"Accepted\" "
		       "is a breach that the baseline accepts, or that was never promised.");
	buf_puts(page->out, "<p class=\"tiles legend\">");
	for (size_t i = 0; i < COUNT_OF(legend); i++)
		page_html_fill(page->out, "<span class=\"tile %s\">%s</span>", legend[i], legend[i]);
	buf_puts(page->out, "</p>\n<dl class=\"map\">\n");
	json_object_foreach (by_section, section, items)
		add_section(page->out, section, items);
	buf_puts(page->out, "</dl>\n");
}
