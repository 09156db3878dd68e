/* SARIF 2.1.0, within what GitHub's code scanning accepts. A case's name is its rule's id. */
#include "base/encoding.h"
#include "base/text.h"
#include "report/explain.h"
#include "report/formats/formats.h"
#include "report/formats/sarif_log.h"
#include "report/page/shown.h"
#include "report/summary.h"

#define MOST_RESULTS 25000
#define LONGEST_DESCRIPTION 960

/* By severity_rank. GitHub sorts the scores back into the same four names. */
static const struct grade {
	const char *level, *score;
} grades[] = { { "note", "2.0" }, { "warning", "5.5" }, { "error", "8.0" }, { "error", "9.5" } };

static const struct grade *grade_of(const json_t *record)
{
	int rank = severity_rank(record_defined(record, "severity", NULL));

	return &grades[rank < 0 ? severity_rank("high") : rank];
}

static json_t *description(const char *text)
{
	AUTO_BUF struct buf line = { 0 };

	shown_line(&line, text, strlen(text), LONGEST_DESCRIPTION);
	return json_pack("{s:s}", "text", buf_text(&line));
}

static json_t *rule_properties(const json_t *record, long cwe)
{
	const char *property = record_defined(record, "property", NULL);
	json_t *tags = json_pack("[s]", json_get_text(record, "category", ""));
	json_t *properties = json_pack("{s:o}", "tags", tags);

	if (record_is_probe(record) || record_defined(record, "severity", NULL)) {
		json_array_append_new(tags, json_string("security"));
		json_set_text(properties, "security-severity", grade_of(record)->score);
	}
	if (property)
		json_set_text(properties, "property", property);
	if (cwe > 0) {
		json_array_append_new(tags, json_from_format("external/cwe/cwe-%ld", cwe));
		json_object_set_new(properties, "cwe", json_from_format("CWE-%ld", cwe));
	}
	return properties;
}

static json_t *rule(const json_t *results, const json_t *record)
{
	AUTO_FREE char *name = suite_case_name(record);
	const json_t *property = record_property(results, record);
	const char *title = record_defined(record, "title", name);

	return json_pack("{s:s, s:o, s:o, s:o, s:{s:s}, s:o}", "id", name, "shortDescription", description(title),
			 "fullDescription", description(json_get_text(property, "title", title)), "help",
			 description(record_remedy(results, record) ?: title), "defaultConfiguration", "level",
			 grade_of(record)->level, "properties", rule_properties(record, catalogue_cwe(property)));
}

static json_t *location(const json_t *record)
{
	return sarif_location(record_defined(record, "file", "results.json"),
			      json_get_int(json_object_get(record, "definition"), "line", 1));
}

/* GitHub knows an alert again only by the first of these. It hashes the case's name, so it outlasts an edit. */
static json_t *fingerprints(const json_t *results, const char *name)
{
	AUTO_FREE char *identity = xasprintf("%s:%s", json_inner_text(results, "target", "name", ""), name);
	char digest[SHA256_HEX_SIZE];

	sha256_hex(identity, strlen(identity), digest);
	return json_pack("{s:o, s:s}", "primaryLocationLineHash", json_from_format("%.16s:1", digest),
			 "sandproofCase/v1", identity);
}

/* An error is a result too: left out, it would close the alert of a breach that may still be there. */
static json_t *result(const json_t *results, const json_t *record, size_t rule_index)
{
	AUTO_FREE char *name = suite_case_name(record);
	AUTO_BUF struct buf text = { 0 };
	bool judged = record_judged(record);

	buf_puts(&text, judged ? "" : "Could not be judged.\n");
	explain_as_text(&text, "", results, record, &spelling_portable);

	json_t *made = json_pack("{s:s, s:I, s:s, s:o, s:[o], s:o}", "ruleId", name, "ruleIndex",
				 (json_int_t)rule_index, "level", judged ? grade_of(record)->level : "warning",
				 "message", sarif_message(buf_text(&text)), "locations", location(record),
				 "partialFingerprints", fingerprints(results, name));
	json_object_set_new(made, "properties",
			    json_pack("{s:s*, s:s*, s:b}", "cause", json_get_text(record, "cause", NULL), "impact",
				      json_get_text(record, "impact", NULL), "promised", record_is_promised(record)));
	if (record_outcome(record) == OUTCOME_XFAIL)
		json_object_set_new(made, "suppressions",
				    json_pack("[{s:s, s:s, s:s}]", "kind", "external", "status", "accepted",
					      "justification", json_get_text(record, "reason", "")));
	return made;
}

static json_t *invocation(const json_t *results)
{
	const json_t *summary = json_object_get(results, "summary");
	AUTO_TABLE struct table problems = TABLE_OF_ITEMS;
	AUTO_BUF struct buf caveats = { 0 };
	json_t *notifications = json_array();

	summary_caveats(&caveats, results);
	if (caveats.length > 0)
		json_array_append_new(notifications, json_pack("{s:s, s:o}", "level", "warning", "message",
							       sarif_message(caveats.data)));
	summary_problems(&problems, results);
	for (size_t i = 0; i < problems.count; i++)
		json_array_append_new(notifications, json_pack("{s:s, s:o}", "level", "error", "message",
							       sarif_message(problems.cells[i].text)));
	return json_pack("{s:b, s:I, s:s*, s:o}", "executionSuccessful",
			 problems.count == 0 && json_get_int(summary, "error", 0) == 0, "exitCode",
			 json_get_int(summary, "exit_code", 0), "startTimeUtc", json_get_text(results, "started", NULL),
			 "toolExecutionNotifications", notifications);
}

static json_t *run_properties(const json_t *results, json_t *suppressed)
{
	static const char *const keys[] = { "summary", "promises", "causes",   "labels",    "target",
					    "host",    "shards",   "settings", "selection", "suites" };
	json_t *properties = json_pack("{s:o}", "suppressedResults", suppressed);

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		json_object_set(properties, keys[i], json_object_get(results, keys[i]));
	return properties;
}

static bool is_reported(const json_t *record)
{
	return record_needs_attention(record) || record_is_finding(record);
}

static bool has_a_rule(const json_t *record)
{
	return is_reported(record) || record_is_probe(record);
}

void format_sarif(struct buf *out, const struct report *report)
{
	const json_t *results = report->results;
	json_auto_t *records = records_by_urgency(results, has_a_rule);
	json_t *rules = json_array(), *found = json_array(), *suppressed = json_array();

	for (size_t i = 0; i < json_array_size(records) && i < MOST_RESULTS; i++) {
		const json_t *record = json_array_get(records, i);

		json_array_append_new(rules, rule(results, record));
		/* GitHub ignores `suppressions`, and would open an alert for each. */
		if (is_reported(record))
			json_array_append_new(record_outcome(record) == OUTCOME_XFAIL ? suppressed : found,
					      result(results, record, i));
	}

	json_t *driver = json_pack("{s:s, s:s, s:o}", "name", "sandproof", "version",
				   json_inner_text(results, "product", "version", ""), "rules", rules);
	json_t *run = json_pack("{s:{s:o}, s:{s:o}, s:[o], s:o, s:o}", "tool", "driver", driver, "automationDetails",
				"id", json_from_format("sandproof/%s/", json_inner_text(results, "target", "name", "")),
				"invocations", invocation(results), "results", found, "properties",
				run_properties(results, suppressed));
	json_auto_t *log = sarif_log(run);
	json_append(out, log, true);
	buf_putc(out, '\n');
}
