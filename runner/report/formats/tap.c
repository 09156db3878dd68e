/* The Test Anything Protocol, version 13. */
#include "base/text.h"
#include "report/explain.h"
#include "report/formats/formats.h"
#include "report/provenance.h"
#include "report/summary.h"

/* An unescaped "#" would begin a directive, and "# TODO" turns a failure into a pass. */
static void append_description(struct buf *out, const char *text)
{
	AUTO_BUF struct buf inert = { 0 };

	text_append_inert(&inert, text, strlen(text));
	for (const char *at = buf_text(&inert); *at; at++)
		buf_printf(out, "%s%c", *at == '#' || *at == '\\' ? "\\" : "", *at);
}

static void append_point(struct buf *out, const json_t *results, const json_t *record, size_t number)
{
	enum outcome outcome = record_outcome(record);
	AUTO_FREE char *name = suite_case_name(record);

	buf_printf(out, "%s %zu - ", outcome == OUTCOME_PASS || outcome == OUTCOME_SKIP ? "ok" : "not ok", number);
	append_description(out, name);
	if (outcome == OUTCOME_SKIP || outcome == OUTCOME_XFAIL) {
		buf_puts(out, outcome == OUTCOME_SKIP ? " # SKIP " : " # TODO ");
		explain_reason(out, record);
	}
	buf_putc(out, '\n');
	if (record_needs_attention(record))
		explain_as_text(out, "# ", results, record, &spelling_portable);
}

void format_tap(struct buf *out, const struct report *report)
{
	json_auto_t *points = summary_test_points(report->results);
	AUTO_TABLE struct table facts = TABLE_OF_FACTS;

	buf_printf(out, "TAP version 13\n1..%zu\n", json_array_size(points));
	provenance_facts(&facts, report->results);
	provenance_suites(&facts, report->results);
	page_text_facts(out, "# ", &facts);
	for (size_t i = 0; i < json_array_size(points); i++)
		append_point(out, report->results, json_array_get(points, i), i + 1);
	buf_printf(out, "# %s: ", summary_word(report->results, NULL));
	summary_sentence(out, report->results);
	buf_putc(out, '\n');
}
