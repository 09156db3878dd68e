/* JUnit XML, within what Jenkins, GitLab, junitparser and dorny/test-reporter all accept. */
#include "base/dynlib.h"
#include "base/text.h"
#include "report/explain.h"
#include "report/formats/formats.h"
#include "report/formats/xml_functions.h"
#include "report/page/shown.h"
#include "report/provenance.h"
#include "report/summary.h"

/* GitLab refuses a file over 30 MB, and escaping can make six bytes of one. */
#define OUTPUT_OF_ALL_CASES ((size_t)3 * MIB)
#define OUTPUT_OF_ONE_STREAM ((size_t)16 * KIB)

#define SLOT(function) DYNLIB_SLOT(function);
#define SYMBOL(function) DYNLIB_SYMBOL(xml, function),

static struct {
	XML_FUNCTIONS(SLOT)
} xml;

struct junit {
	xmlTextWriterPtr writer;
	bool broken; /* a call of the library failed */
	size_t stream_room;
	const json_t *results;
};

/* Inert text can still hold two characters that XML has not, and the word that makes Jenkins publish any file. */
static char *fit_for_xml(const char *text)
{
	AUTO_BUF struct buf inert = { 0 };
	struct buf fit = { 0 };

	shown_block(&inert, text, strlen(text), SIZE_MAX);
	for (const char *at = buf_text(&inert); *at; at++) {
		if (text_starts_with(at, "\xef\xbf\xbe") || text_starts_with(at, "\xef\xbf\xbf")) {
			buf_puts(&fit, at[2] == '\xbe' ? "\\ufffe" : "\\uffff");
			at += 2;
		} else if (text_starts_with(at, "[[ATTACHMENT|")) {
			buf_puts(&fit, "\\x5b");
		} else {
			buf_putc(&fit, *at);
		}
	}
	return buf_take(&fit);
}

static void check(struct junit *junit, int status)
{
	junit->broken = junit->broken || status < 0;
}

static void begin(struct junit *junit, const char *element)
{
	check(junit, xml.xmlTextWriterStartElement(junit->writer, BAD_CAST element));
}

static void end(struct junit *junit)
{
	check(junit, xml.xmlTextWriterEndElement(junit->writer));
}

static void attribute(struct junit *junit, const char *name, const char *value)
{
	AUTO_FREE char *fit = fit_for_xml(value);

	check(junit, xml.xmlTextWriterWriteAttribute(junit->writer, BAD_CAST name, BAD_CAST fit));
}

static void count_attribute(struct junit *junit, const char *name, json_int_t count)
{
	AUTO_FREE char *text = xasprintf("%lld", count);

	attribute(junit, name, text);
}

static void time_attribute(struct junit *junit, double ms)
{
	AUTO_FREE char *text = xasprintf("%.3f", ms > 0 ? ms / 1e3 : 0);

	attribute(junit, "time", text);
}

static void content(struct junit *junit, const char *text)
{
	AUTO_FREE char *fit = fit_for_xml(text);

	check(junit, xml.xmlTextWriterWriteString(junit->writer, BAD_CAST fit));
}

static void write_stream(struct junit *junit, const char *element, const json_t *stream)
{
	AUTO_BUF struct buf text = { 0 };

	if (json_string_length(stream) == 0)
		return;
	shown_block(&text, json_string_value(stream), json_string_length(stream), junit->stream_room);
	begin(junit, element);
	content(junit, buf_text(&text));
	end(junit);
}

static void write_case(struct junit *junit, const json_t *record)
{
	static const char *const elements[OUTCOME_COUNT] = {
		[OUTCOME_FAIL] = "failure",
		[OUTCOME_ERROR] = "error",
		[OUTCOME_SKIP] = "skipped",
		[OUTCOME_XFAIL] = "skipped",
	};
	const json_t *cause = record_cause(junit->results, record);
	enum outcome outcome = record_outcome(record);
	AUTO_BUF struct buf message = { 0 }, details = { 0 };

	begin(junit, "testcase");
	attribute(junit, "name", json_get_text(record, "id", ""));
	attribute(junit, "classname", json_get_text(record, "suite", ""));
	time_attribute(junit, json_get_number(record, "duration_ms", 0));
	if (elements[outcome]) {
		explain_reason(&message, record);
		if (cause)
			buf_printf(&message, " (cause %s: %s)", json_get_text(cause, "id", ""),
				   json_get_text(cause, "title", ""));
		begin(junit, elements[outcome]);
		attribute(junit, "type", outcome == OUTCOME_XFAIL ? "xfail" : record_verdict(record));
		attribute(junit, "message", buf_text(&message));
		if (outcome != OUTCOME_SKIP) {
			explain_as_text(&details, "", junit->results, record, &spelling_portable);
			content(junit, buf_text(&details));
		}
		end(junit);
	}
	write_stream(junit, "system-out", json_inner(record, "result", "stdout"));
	write_stream(junit, "system-err", json_inner(record, "result", "stderr"));
	end(junit);
}

static void write_properties(struct junit *junit)
{
	AUTO_TABLE struct table facts = TABLE_OF_FACTS;
	AUTO_BUF struct buf sentence = { 0 };

	summary_sentence(&sentence, junit->results);
	table_add(&facts, TONE_PLAIN, "verdict");
	table_addf(&facts, TONE_PLAIN, "%s: %s", summary_word(junit->results, NULL), buf_text(&sentence));
	provenance_facts(&facts, junit->results);
	provenance_suites(&facts, junit->results);
	begin(junit, "properties");
	for (size_t at = 0; at < facts.count; at += 2) {
		begin(junit, "property");
		attribute(junit, "name", facts.cells[at].text);
		attribute(junit, "value", facts.cells[at + 1].text);
		end(junit);
	}
	end(junit);
}

static void count_attributes(struct junit *junit, const json_t *records, bool with_skipped)
{
	json_auto_t *counts = json_object();
	const json_t *record;

	FOR_EACH_ITEM (record, records)
		summary_count(counts, record);
	count_attribute(junit, "tests", json_get_int(counts, "total", 0));
	count_attribute(junit, "failures", json_get_int(counts, "fail", 0));
	count_attribute(junit, "errors", json_get_int(counts, "error", 0));
	if (with_skipped)
		count_attribute(junit, "skipped", json_get_int(counts, "skip", 0) + json_get_int(counts, "xfail", 0));
}

static void write_suite(struct junit *junit, const char *name, const json_t *records, bool first)
{
	const json_t *record;
	double ms = 0;

	FOR_EACH_ITEM (record, records)
		ms += json_get_number(record, "duration_ms", 0);
	begin(junit, "testsuite");
	attribute(junit, "name", name);
	count_attributes(junit, records, true);
	time_attribute(junit, ms);
	attribute(junit, "timestamp", json_get_text(junit->results, "started", ""));
	attribute(junit, "hostname", json_inner_text(junit->results, "host", "hostname", ""));
	if (first)
		write_properties(junit);
	FOR_EACH_ITEM (record, records)
		write_case(junit, record);
	end(junit);
}

static void write_document(struct junit *junit, const json_t *records)
{
	AUTO_FREE char *title = xasprintf("sandproof%s", summary_caveat_mark(junit->results));
	json_auto_t *suites = json_object();
	json_t *record, *members;
	const char *name;
	bool first = true;

	FOR_EACH_ITEM (record, records)
		json_array_append(json_member(suites, json_get_text(record, "suite", ""), json_array), record);
	check(junit, xml.xmlTextWriterSetIndent(junit->writer, 1));
	check(junit, xml.xmlTextWriterStartDocument(junit->writer, "1.0", "UTF-8", NULL));
	begin(junit, "testsuites");
	attribute(junit, "name", title);
	count_attributes(junit, records, false);
	time_attribute(junit, json_get_number(junit->results, "duration_ms", 0));
	json_object_foreach (suites, name, members)
		write_suite(junit, name, members, TAKE_VALUE(first, false));
	check(junit, xml.xmlTextWriterEndDocument(junit->writer));
}

static int take_bytes(void *out, const char *bytes, int length)
{
	buf_append(out, bytes, (size_t)length);
	return length;
}

int format_junit(struct buf *out, const struct report *report, struct error *err)
{
	static const char *const sonames[] = { "libxml2.so.2", "libxml2.so.16", NULL };
	static const struct dynlib_symbol symbols[] = { XML_FUNCTIONS(SYMBOL){ 0 } };

	if (dynlib_load(sonames, symbols, err) < 0)
		return error_wrap(err, "cannot write JUnit XML");

	json_auto_t *records = summary_test_points(report->results);
	size_t share = OUTPUT_OF_ALL_CASES / (2 * json_array_size(records) + 1);
	struct junit junit = {
		.writer = xml.xmlNewTextWriter(xml.xmlOutputBufferCreateIO(take_bytes, NULL, out, NULL)),
		.stream_room = share < OUTPUT_OF_ONE_STREAM ? share : OUTPUT_OF_ONE_STREAM,
		.results = report->results,
	};

	write_document(&junit, records);
	xml.xmlFreeTextWriter(junit.writer);
	return junit.broken ? error_fail(err, "libxml2 could not write the JUnit report") : 0;
}
