#include "engine/baseline.h"

#include <time.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/document.h"
#include "config/reader.h"
#include "config/yaml.h"

#define DATE_LENGTH (sizeof "2000-01-01" - 1)
#define MOST_NAMED 20

static const struct field entry_fields[] = {
	{ "case", FIELD_TEXT, "its name, as suite/id", .required = true },
	{ "reason", FIELD_TEXT, "why it is accepted", .required = true },
	{ "expires", FIELD_TEXT, "the last day on which it is, as YYYY-MM-DD in UTC", .alias = "expiry" },
	{ 0 },
};
static const struct field entry_field = { "", FIELD_MAP, .fields = entry_fields };
static const struct field names_field = { "", FIELD_LIST, .item = &field_text };

const struct field baseline_fields[] = {
	{ "version", FIELD_INT, "of this format: 1", .required = true },
	{ "findings", FIELD_LIST, "cases that are known to fail", .item = &entry_field },
	{ "skips", FIELD_LIST, "cases that may be skipped", .item = &entry_field },
	{ "cases", FIELD_DICT, "by category, the names of the cases that must not vanish", .item = &names_field },
	{ 0 },
};

/* Only this spelling, since 01/02/2030 means different days to different people. */
static bool is_date(const char *text)
{
	char respelled[DATE_LENGTH + 1];
	struct tm parts = { 0 };

	return strptime(text, "%F", &parts) && timegm(&parts) != -1 &&
	       strftime(respelled, sizeof respelled, "%F", &parts) == DATE_LENGTH && text_equal(text, respelled);
}

static bool add_entry(const struct reader *reader, const struct node *node, json_t *entry, json_t *by_name)
{
	const char *name = json_get_text(entry, "case", ""), *reason = json_get_text(entry, "reason", "");
	const char *expires = json_get_text(entry, "expires", NULL);

	if (!strchr(name, '/'))
		return reader_mismatch(READER_AT(reader, "case", 0), node_get(node, "case"), "a name, as suite/id");
	if (json_object_get(by_name, name))
		return reader_fail(reader, node, "duplicate entry for %.200s", name);
	if (!reason[strspn(reason, " \t\r\n")])
		return reader_fail(reader, node_get(node, "reason"), "give a reason for accepting %.200s", name);
	if (expires && !is_date(expires))
		return reader_mismatch(READER_AT(reader, "expires", 0),
				       node_get(node, "expires") ?: node_get(node, "expiry"), "a date as YYYY-MM-DD");
	json_object_set(by_name, name, entry);
	return true;
}

static bool add_entries(const struct reader *reader, const struct node *document, const json_t *normal, const char *key,
			json_t *by_name, json_t *cases)
{
	const json_t *entries = json_object_get(normal, key);
	const struct node *nodes = NULL;

	/* The first spelling of the key may have been left blank. */
	for (size_t i = 0; i < document->count; i++)
		if (node_spells(node_key(document, i)->text, key) && node_value(document, i)->kind == NODE_LIST)
			nodes = node_value(document, i);
	for (size_t i = 0; nodes && i < json_array_size(entries); i++) {
		if (!add_entry(READER_AT(reader, key, 0), nodes->items[i], json_array_get(entries, i), by_name))
			return false;
		json_object_set_new(cases, json_get_text(json_array_get(entries, i), "case", ""), json_null());
	}
	return true;
}

static bool add_cases(const struct reader *reader, const struct node *document, const json_t *normal, json_t *cases)
{
	const char *category;
	json_t *names;

	json_object_foreach (json_object_get(normal, "cases"), category, names) {
		const char *const *known = suite_categories;

		while (*known && !node_spells(category, *known))
			known++;
		if (!*known) {
			text_unknown(reader->err, "category", category, suite_categories);
			return reader_blame(READER_AT(reader, "cases", 0), node_get(document, "cases"));
		}
		for (size_t i = 0; i < json_array_size(names); i++)
			json_set_text(cases, json_string_value(json_array_get(names, i)), *known);
	}
	return true;
}

int baseline_parse(struct baseline *baseline, const char *bytes, size_t length, const char *name, struct error *err)
{
	const struct reader reader = { .file = name, .err = err };
	AUTO_NODES struct node_pool pool = { 0 };
	const struct node *document = document_parse(&reader, &pool, bytes, length);
	json_auto_t *normal = document && document_check_version(&reader, document)
				      ? reader_map(&reader, document, baseline_fields)
				      : NULL;

	*baseline = (struct baseline){ json_object(), json_object(), json_object() };
	if (normal && add_entries(&reader, document, normal, "findings", baseline->findings, baseline->cases) &&
	    add_entries(&reader, document, normal, "skips", baseline->skips, baseline->cases) &&
	    add_cases(&reader, document, normal, baseline->cases))
		return 0;
	return error_result(err);
}

int baseline_read(struct baseline *baseline, const char *path, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	if (file_read(path, YAML_MOST_BYTES, &text, err) < 0)
		return error_result(err);
	return baseline_parse(baseline, buf_text(&text), text.length, path, err);
}

static void rule(json_t *record, const char *ruling, const char *outcome, const char *preface)
{
	const char *reason = json_get_text(record, "reason", NULL);
	AUTO_FREE char *whole = reason ? xasprintf("%s: %s", preface, reason) : xstrdup(preface);

	json_set_text(record, "baseline", ruling);
	json_set_text(record, "outcome", outcome);
	json_set_text(record, "reason", whole);
}

static void apply_entry(json_t *record, const json_t *entry, const char *today, bool is_finding)
{
	const char *expires = json_get_text(entry, "expires", NULL);
	AUTO_FREE char *preface = NULL;

	if (expires && strncmp(today, expires, DATE_LENGTH) > 0) {
		preface = xasprintf("the baseline's acceptance expired on %s", expires);
		rule(record, "expired", is_finding ? "fail" : "error", preface);
		return;
	}
	json_object_set(record, "accepted", json_object_get(entry, "reason"));
	json_set_text(record, "baseline", "accepted");
	if (!is_finding)
		return;
	preface = xasprintf("accepted%s%s (%s)", expires ? " until " : "", expires ?: "",
			    json_get_text(entry, "reason", ""));
	rule(record, "accepted", "xfail", preface);
}

void baseline_apply(const struct baseline *baseline, json_t *record, const char *today)
{
	if (!baseline->cases)
		return;

	AUTO_FREE char *name = suite_case_name(record);
	const json_t *finding = json_object_get(baseline->findings, name),
		     *skip = json_object_get(baseline->skips, name);
	const char *outcome = json_get_text(record, "outcome", NULL);
	if (text_equal(outcome, "fail") && finding)
		apply_entry(record, finding, today, true);
	else if (text_equal(outcome, "pass") && finding)
		rule(record, "fixed", "fail",
		     "the baseline accepts a finding here, but the case now passes; remove the entry");
	else if (text_equal(outcome, "skip") && skip)
		apply_entry(record, skip, today, false);
	else if (text_equal(outcome, "skip"))
		rule(record, "newly_skipped", "error", "newly skipped, which the baseline does not accept");
}

bool baseline_expects(const struct baseline *baseline, const char *name, const struct suite_set *set,
		      const struct criteria *criteria)
{
	const json_t *loaded = json_object_get(set->by_name, name), *tags = json_object_get(loaded, "tags");
	const char *category = json_get_text(baseline->cases, name, NULL);

	return criteria_admit(criteria, name, category ?: json_get_text(loaded, "category", NULL), tags);
}

void baseline_find_vanished(const struct baseline *baseline, const struct suite_set *set,
			    const struct criteria *criteria, const struct selection *selection, json_t *problems)
{
	size_t count = 0;
	const char *name;
	json_t *category;

	json_object_foreach (baseline->cases, name, category)
		if (!json_object_get(selection->whole, name) && baseline_expects(baseline, name, set, criteria) &&
		    count++ < MOST_NAMED)
			json_array_append_new(
				problems,
				json_from_format("%s is in the baseline, but has vanished from %s", name,
						 json_object_get(set->by_name, name) ? "the selection" : "the suites"));
	if (count > MOST_NAMED)
		json_array_append_new(
			problems, json_from_format("%zu more cases of the baseline have vanished", count - MOST_NAMED));
}

void baseline_free(struct baseline *baseline)
{
	json_decref(baseline->findings);
	json_decref(baseline->skips);
	json_decref(baseline->cases);
	*baseline = (struct baseline){ 0 };
}
