/* report.html: one file that needs no network, and reads whole without its script. */
#include "report/formats/html.h"

#include "base/encoding.h"
#include "base/text.h"
#include "report/compare/diff.h"
#include "report/compare/matrix.h"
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

static void add_header(struct buf *out, const struct overview *overview)
{
	AUTO_BUF struct buf sentence = { 0 }, risk = { 0 }, headline = { 0 };
	const json_t *results = overview->results;
	enum tone tone;
	const char *word = summary_word(results, &tone), *key;
	json_t *label;

	summary_sentence(&sentence, results);
	summary_risk(&risk, results);
	overview_headline(&headline, overview);
	page_html_fill(out, "<header><p class=\"about\"><b>sandproof</b><span>%s</span><span>%s</span>",
		       json_get_text(results, "started", ""), json_inner_text(results, "host", "hostname", ""));
	json_object_foreach (json_object_get(results, "labels"), key, label)
		page_html_fill(out, "<span>%s=%s</span>", key, json_string_value(label) ?: "");
	page_html_fill(out, "</p>\n<h1><span class=\"verdict %s\">%s</span><span class=\"caveat\">%s</span> %s</h1>\n",
		       page_html_class(tone), word, summary_caveat_mark(results),
		       json_inner_text(results, "target", "name", ""));
	page_html_fill(out, "<p class=\"lead\">%s</p>\n<p class=\"tally\">%s. Overall risk: %s.</p>\n",
		       buf_text(&headline), buf_text(&sentence), buf_text(&risk));
	html_impacts(out, overview);
	buf_puts(out, "</header>\n<nav aria-label=\"Sections\" hidden></nav>\n<main>\n");
}

void format_html(struct buf *out, const struct report *report)
{
	/* On paper, a report is its first screen, the figures and where it came from: a few pages. */
	static const struct {
		void (*add)(struct page *page, const struct report *report);
		const char *class;
	} sections[] = {
		{ section_residual_risks, "printed" }, { html_cases, "if-open" },
		{ html_properties, "unprinted" },      { section_budgets, "printed" },
		{ section_bench, "printed" },	       { section_system_calls, "unprinted" },
		{ section_summary, "unprinted" },      { section_coverage, "printed" },
		{ section_not_tested, "unprinted" },   { section_provenance, "printed" },
	};
	AUTO_FREE char *title =
		xasprintf("%s%s: sandproof on %s", summary_word(report->results, NULL),
			  summary_caveat_mark(report->results), json_inner_text(report->results, "target", "name", ""));
	AUTO_OVERVIEW struct overview overview = overview_read(report->results);
	struct page page = { &page_html, out };

	begin_document(out, title);
	add_header(out, &overview);
	html_causes(&page, &overview);
	section_loose_ends(&page, report->results, 2, SIZE_MAX);
	for (size_t i = 0; i < COUNT_OF(sections); i++) {
		page_html_fill(out, "<section class=\"%s\">", sections[i].class);
		sections[i].add(&page, report);
		buf_puts(out, "</section>\n");
	}
	end_document(out);
}

void format_html_comparison(struct buf *out, const struct report *report)
{
	struct page page = { &page_html, out };
	AUTO_STRV struct strv names = { 0 };

	matrix_names(report->compared, &names);
	begin_document(out, "sandproof: targets compared");
	buf_printf(out, "<header><p class=\"about\"><b>sandproof</b></p>\n<h1>%zu targets compared</h1></header>\n",
		   names.count);
	buf_puts(out, "<main class=\"compared\">\n");
	comparison_show(&page, report->compared, "report.html");
	section_bench(&page, report);
	buf_puts(out, "<section class=\"if-open\">");
	comparison_show_details(&page, report->compared);
	for (size_t i = 0; i < names.count; i++)
		section_run(&page, names.items[i], json_array_get(report->compared, i));
	buf_puts(out, "</section>\n");
	end_document(out);
}

void format_html_diff(struct buf *out, const struct report *report)
{
	enum tone tone;
	const char *headline = diff_headline(report->diff, &tone);
	AUTO_FREE char *title = xasprintf("sandproof: %s", headline);

	begin_document(out, title);
	page_html_fill(out,
		       "<header><p class=\"about\"><b>sandproof</b></p>\n<h1><span class=\"verdict %s\">%s</span></h1>"
		       "</header>\n<main>\n",
		       page_html_class(tone), headline);
	diff_show(&(struct page){ &page_html, out }, report->diff);
	end_document(out);
}
