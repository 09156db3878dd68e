/* report.html: one file that needs no network, and reads whole without its script. */
#include "report/formats/html.h"

#include "base/encoding.h"
#include "base/text.h"
#include "report/compare/matrix.h"
#include "report/coverage.h"
#include "report/page/shown.h"
#include "report/sections/sections.h"
#include "report/summary.h"
#include "runner/report/assets.h"

static void append_hash_source(struct buf *out, const char *text)
{
	unsigned char digest[SHA256_HEX_SIZE / 2];
	char hex[SHA256_HEX_SIZE];

	sha256_hex(text, strlen(text), hex);
	for (size_t i = 0; i < sizeof digest; i++)
		digest[i] = (unsigned char)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
	buf_puts(out, "'sha256-");
	base64_encode(out, digest, sizeof digest);
	buf_putc(out, '\'');
}

/* Should anything of a payload's ever slip past the escaping, the policy lets it neither run nor fetch. */
static void begin_document(struct buf *out, const char *title)
{
	buf_puts(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
		      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
		      "form-action 'none'; style-src ");
	append_hash_source(out, report_css);
	buf_puts(out, "; script-src ");
	append_hash_source(out, report_js);
	buf_puts(out, "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
	page_html_fill(out, "<title>%s</title>\n", title);
	buf_printf(out, "<style>%s</style>\n</head><body>\n", report_css);
}

static void end_document(struct buf *out)
{
	buf_printf(out, "</main>\n<script>%s</script>\n</body></html>\n", report_js);
}

static void add_outcome_bar(struct buf *out, const json_t *summary)
{
	static const enum outcome order[] = { OUTCOME_FAIL, OUTCOME_ERROR, OUTCOME_XFAIL, OUTCOME_PASS, OUTCOME_SKIP };
	double whole = json_get_number(summary, "total", 0) + json_get_number(summary, "not_run", 0), x = 0;

	buf_puts(out, "<svg class=\"outcomes\" height=\"10\" aria-hidden=\"true\">"
		      "<rect class=\"track\" width=\"100%\" height=\"10\"/>");
	for (size_t i = 0; whole > 0 && i < COUNT_OF(order); i++) {
		const struct outcome_style *style = &outcome_styles[order[i]];
		double width = 100 * json_get_number(summary, style->name, 0) / whole;

		buf_printf(out, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"10\"/>",
			   page_html_class(style->tone), x, width);
		x += width;
	}
	buf_puts(out, "</svg>\n");
}

static void add_header(struct buf *out, const json_t *results)
{
	AUTO_BUF struct buf sentence = { 0 }, risk = { 0 };
	enum tone tone;
	const char *word = summary_word(results, &tone), *key;
	json_t *label;

	summary_sentence(&sentence, results);
	summary_risk(&risk, results);
	page_html_fill(out, "<header><p class=\"about\"><b>sandproof</b><span>%s</span><span>%s</span>",
		       json_get_text(results, "started", ""), json_inner_text(results, "host", "hostname", ""));
	json_object_foreach (json_object_get(results, "labels"), key, label)
		page_html_fill(out, "<span>%s=%s</span>", key, json_string_value(label) ?: "");
	page_html_fill(out, "</p>\n<h1><span class=\"verdict %s\">%s</span><span class=\"unsure\">%s</span> %s</h1>\n",
		       page_html_class(tone), word, summary_caveat_mark(results),
		       json_inner_text(results, "target", "name", ""));
	page_html_fill(out, "<p class=\"lead\">%s.</p>\n", buf_text(&sentence));
	add_outcome_bar(out, json_object_get(results, "summary"));
	page_html_fill(out, "<p><b>Overall risk</b> %s.</p>\n</header>\n", buf_text(&risk));
	buf_puts(out, "<nav aria-label=\"Sections\" hidden></nav>\n<main>\n");
}

/* The case to open for a property: one that has the property's own status. */
static char *telling_case(const json_t *urgent, const json_t *item)
{
	const json_t *record;

	FOR_EACH_ITEM (record, urgent)
		if (text_equal(record_defined(record, "property", NULL), json_get_text(item, "id", NULL)) &&
		    (record_outcome(record) != OUTCOME_SKIP || json_array_size(json_object_get(item, "cases")) == 0))
			return suite_case_name(record);
	return NULL;
}

static void add_property(struct buf *out, const json_t *urgent, const json_t *item)
{
	const char *id = json_get_text(item, "id", ""), *status = json_get_text(item, "status", "");
	AUTO_FREE char *name = telling_case(urgent, item);

	if (name)
		page_html_fill(out, "<a href=\"#case-%s\"", name);
	else
		buf_puts(out, "<span");
	page_html_fill(out, " class=\"tile %s\" title=\"%s: %s\">%s<span class=\"unseen\"> %s</span></%s>", status,
		       status, json_get_text(item, "title", ""), id, status, name ? "a" : "span");
}

static bool has_property(const json_t *record)
{
	return record_defined(record, "property", NULL) != NULL;
}

static void add_property_map(struct page *page, const struct report *report)
{
	static const char *const legend[] = {
		"held", "breached", "accepted", "inconclusive", "unsupported", "untested"
	};
	json_auto_t *urgent = records_by_urgency(report->results, has_property), *by_section = json_object();
	json_t *item, *items;
	const char *section;

	if (json_array_size(urgent) == 0)
		return;
	FOR_EACH_ITEM (item, json_inner(report->coverage, "properties", "items"))
		json_array_append(json_member(by_section, json_get_text(item, "section", ""), json_array), item);
	page_heading(page, 2, "Properties");
	buf_puts(page->out, "<p class=\"tiles legend\">");
	for (size_t i = 0; i < COUNT_OF(legend); i++)
		page_html_fill(page->out, "<span class=\"tile %s\">%s</span>", legend[i], legend[i]);
	buf_puts(page->out, "</p>\n<dl class=\"map\">\n");
	json_object_foreach (by_section, section, items) {
		page_html_fill(page->out, "<dt>%s</dt><dd class=\"tiles\">", section);
		FOR_EACH_ITEM (item, items)
			add_property(page->out, urgent, item);
		buf_puts(page->out, "</dd>\n");
	}
	buf_puts(page->out, "</dl>\n");
}

void format_html(struct buf *out, const struct report *report)
{
	static void (*const sections[])(struct page * page, const struct report *report) = {
		html_attention,	 section_residual_risks, html_cases,	     add_property_map,
		section_matrix,	 section_budgets,	 section_bench,	     section_system_calls,
		section_summary, section_coverage,	 section_not_tested, section_provenance,
	};
	AUTO_FREE char *title =
		xasprintf("%s%s: sandproof on %s", summary_word(report->results, NULL),
			  summary_caveat_mark(report->results), json_inner_text(report->results, "target", "name", ""));
	struct page page = { &page_html, out };

	begin_document(out, title);
	add_header(out, report->results);
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		sections[i](&page, report);
	end_document(out);
}

void format_html_comparison(struct buf *out, const struct report *report)
{
	const json_t *runs = report->extras.compared;
	struct page page = { &page_html, out };
	AUTO_STRV struct strv names = { 0 };

	matrix_names(runs, &names);
	begin_document(out, "sandproof: targets compared");
	buf_printf(out, "<header><p class=\"about\"><b>sandproof</b></p>\n<h1>%zu targets compared</h1>\n",
		   names.count);
	for (size_t i = 0; i < names.count; i++) {
		enum tone tone;
		const char *word = summary_word(json_array_get(runs, i), &tone);

		page_html_fill(
			out,
			"<p class=\"lead\"><span class=\"verdict %s\">%s</span> <a href=\"%s/report.html\">%s</a></p>\n",
			page_html_class(tone), word, names.items[i], names.items[i]);
		add_outcome_bar(out, json_object_get(json_array_get(runs, i), "summary"));
	}
	buf_puts(out, "</header>\n<nav aria-label=\"Sections\" hidden></nav>\n<main>\n");
	section_matrix(&page, report);
	section_bench(&page, report);
	for (size_t i = 0; i < names.count; i++)
		section_run(&page, names.items[i], json_array_get(runs, i));
	end_document(out);
}
