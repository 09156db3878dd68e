/* The cases of report.html. */
#include "base/text.h"
#include "report/excerpt.h"
#include "report/explain.h"
#include "report/formats/html.h"
#include "report/page/shown.h"
#include "report/summary.h"

#define LONGEST_PAYLOAD ((size_t)32 * KIB)
#define LONGEST_OUTPUT ((size_t)4 * KIB)

static void add_block(struct buf *out, const char *label, const char *bytes, size_t length, size_t most)
{
	AUTO_BUF struct buf text = { 0 };

	if (length == 0)
		return;
	shown_block(&text, bytes, length, most);
	page_html_fill(out, "<h4>%s</h4><pre>\n", label);
	page_html_escape(out, buf_text(&text));
	buf_puts(out, "</pre>");
}

static void add_member(struct buf *out, const char *label, const json_t *object, const char *key, size_t most)
{
	AUTO_BUF struct buf bytes = { 0 };

	json_get_bytes(object, key, &bytes);
	add_block(out, label, bytes.data, bytes.length, most);
}

static void add_json(struct buf *out, const char *label, const json_t *value)
{
	AUTO_BUF struct buf text = { 0 };

	if (json_object_size(value) == 0)
		return;
	json_append(&text, value, false);
	if (text.length > 100) {
		buf_free(&text);
		json_append(&text, value, true);
	}
	add_block(out, label, text.data, text.length, LONGEST_OUTPUT);
}

static void add_payload(struct buf *out, const json_t *record)
{
	json_auto_t *rest = json_copy(json_inner(record, "definition", "input"));
	AUTO_FREE char *label = xasprintf("Payload (%s)", record_language(record) ?: "text");
	AUTO_BUF struct buf code = { 0 };

	excerpt_payload(&code, rest);
	add_block(out, label, code.data, code.length, LONGEST_PAYLOAD);
	if (json_object_del(rest, "code") == 0)
		json_object_del(rest, "language");
	add_json(out, "Input", rest);
	add_json(out, "Expected", json_inner(record, "definition", "expect"));
}

static void add_streams(struct buf *out, const json_t *result)
{
	add_member(out, "stdout", result, "stdout", LONGEST_OUTPUT);
	add_member(out, "stderr", result, "stderr", LONGEST_OUTPUT);
}

/* `side` is a probe's record, or its `control`. */
static void add_side(struct buf *out, const char *heading, const json_t *side)
{
	AUTO_BUF struct buf evidence = { 0 };

	explain_evidence(&evidence, side);
	page_html_fill(out, "<div><h3>%s</h3><p>%s</p>", heading, evidence.length ? evidence.data : "No evidence.");
	add_streams(out, json_object_get(side, "result"));
	buf_puts(out, "</div>");
}

static void add_runs(struct buf *out, const json_t *record)
{
	const json_t *result = json_object_get(record, "result"), *control = json_object_get(record, "control");

	if (json_is_object(control)) {
		buf_puts(out, "<div class=\"sides\">");
		add_side(out, "Control: no sandbox", control);
		add_side(out, "In the target", record);
		buf_puts(out, "</div>");
	} else if (json_object_get(result, "enforcement") && json_object_get(result, "stdout")) {
		add_streams(out, result);
	} else {
		add_json(out, "Result", result);
	}
}

/* The script makes a filter of each data attribute. */
static void add_summary(struct buf *out, const json_t *record, const char *name)
{
	const char *severity = record_defined(record, "severity", "");
	enum outcome outcome = record_outcome(record);

	page_html_fill(out,
		       "<details id=\"case-%s\" data-verdict=\"%s\" data-severity=\"%s\" data-impact=\"%s\" "
		       "data-cause=\"%s\" data-category=\"%s\"><summary><span class=\"badge %s\">%s</span>",
		       name, record_verdict(record), severity, json_get_text(record, "impact", ""),
		       json_get_text(record, "cause", ""), json_get_text(record, "category", ""),
		       page_html_class(outcome_styles[outcome].tone), record_verdict(record));
	page_html_fill(out, "<span class=\"name\"><code>%s</code> <span class=\"quiet\">%s</span></span>", name,
		       record_defined(record, "title", ""));
	if (outcome == OUTCOME_XFAIL)
		page_html_fill(out, "<span class=\"aside\">%s</span>",
			       record_is_promised(record) ? "accepted" : "not promised");
	if (record_is_finding(record) && *severity)
		page_html_fill(out, "<span class=\"%s\">%s</span>", page_html_class(severity_tone(severity)), severity);
	buf_puts(out, "</summary>");
}

static void add_case(struct page *page, const json_t *results, const json_t *record)
{
	AUTO_TABLE struct table facts = TABLE_OF_FACTS;
	AUTO_FREE char *name = suite_case_name(record);
	struct buf *out = page->out;

	add_summary(out, record, name);
	page_html_fill(out, "<div class=\"case\"><a class=\"link\" href=\"#case-%s\">Link to this case</a>", name);
	explain_cause(&facts, results, record);
	explain_definition(&facts, results, record);
	explain_outcome(&facts, record);
	table_fact(&facts, "took", TONE_PLAIN, shown_figure(json_get_number(record, "duration_ms", 0), "ms").text);
	if (!record_is_finding(record))
		table_fact(&facts, "remedy if it fails", TONE_ADVICE, record_remedy(results, record));
	explain_commands(&facts, results, record, &spelling_portable);
	page_table(page, &facts);
	add_payload(out, record);
	add_runs(out, record);
	buf_puts(out, "</div></details>\n");
}

static bool any_case(const json_t *record)
{
	return true;
}

void html_cases(struct page *page, const struct report *report)
{
	json_auto_t *records = records_by_urgency(report->results, any_case);
	json_auto_t *probes = records_by_urgency(report->results, record_is_probe);
	const json_t *record;

	page_heading(page, 2, "Cases");
	if (json_array_size(probes) > 0)
		page_paragraph(
			page,
			"For a probe, the runner plants a decoy that holds a random token, and tells the payload only where it is, in $CANARY. The payload runs with no sandbox, where it must breach, and then in the target. The token in its output, a changed decoy or a contact at a listener is a breach.");
	buf_puts(
		page->out,
		"<div id=\"filters\" role=\"search\" hidden>"
		"<input id=\"search\" name=\"q\" autocomplete=\"off\" type=\"search\" aria-label=\"Search the cases\" aria-keyshortcuts=\"/\" "
		"placeholder=\"Search names, payloads, output (press /)\"></div>\n<div id=\"list\">\n");
	FOR_EACH_ITEM (record, records)
		add_case(page, report->results, record);
	buf_puts(page->out, "</div>\n<p id=\"tally\" hidden><span role=\"status\"></span> "
			    "<button type=\"button\">Show all</button></p>\n");
}
