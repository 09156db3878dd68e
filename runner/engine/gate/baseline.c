#include "engine/gate/baseline.h"

#include <fnmatch.h>
#include <time.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/document.h"
#include "config/reader.h"
#include "config/yaml.h"
#include "engine/cases/test_case.h"

#define DATE_LENGTH (sizeof "2000-01-01" - 1)
#define MOST_NAMED 20
#define WILDCARDS "*?["

struct written_entry {
	const char *name, *cause, *reason, *expires;
	const json_t *reached;
};

static const struct field entry_fields[] = {
	{ "case", FIELD_TEXT, "its name, as suite/id, or a glob of names", INTO(written_entry, name) },
	{ "cause", FIELD_TEXT, "instead, the id of a cause", INTO(written_entry, cause) },
	{ "reason", FIELD_TEXT, "why it is accepted", .required = true, INTO(written_entry, reason) },
	{ "expires", FIELD_TEXT, "the last day on which it is, as YYYY-MM-DD in UTC", .alias = "expiry",
	  INTO(written_entry, expires) },
	{ "reached", FIELD_LIST, "all that it may reach, or globs of that; anything more fails", .item = &field_text,
	  INTO(written_entry, reached) },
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

struct baseline_entry *baseline_add(struct baseline_entries *entries, enum entry_kind kind, const char *subject,
				    const char *reason, const char *expires)
{
	if (!entries->items || entries->count == entries->capacity) {
		entries->capacity = 2 * entries->capacity + 16;
		entries->items = xreallocarray(entries->items, entries->capacity, sizeof *entries->items);
		entries->by_case = entries->by_case ?: json_object();
	}
	if (kind == ENTRY_CASE)
		json_object_set_new(entries->by_case, subject, json_integer((json_int_t)entries->count));
	entries->items[entries->count] =
		(struct baseline_entry){ kind, xstrdup(subject), xstrdup(reason), expires ? xstrdup(expires) : NULL };
	return &entries->items[entries->count++];
}

const struct baseline_entry *baseline_find(const struct baseline_entries *entries, const char *name)
{
	json_int_t index = json_get_int(entries->by_case, name, -1);

	return index < 0 ? NULL : &entries->items[index];
}

bool baseline_allows(const struct baseline_entry *entry, const char *reached)
{
	for (size_t i = 0; i < entry->reached.count; i++)
		if (text_equal(entry->reached.items[i], reached) || fnmatch(entry->reached.items[i], reached, 0) == 0)
			return true;
	return false;
}

static bool add_entry(const struct reader *reader, const struct node *node, const json_t *given,
		      struct baseline_entries *entries)
{
	struct written_entry written = { 0 };

	members_read(entry_fields, given, &written);

	const char *name = written.name, *cause = written.cause, *reason = written.reason, *expires = written.expires;
	if (!name == !cause)
		return reader_fail(reader, node, "an entry has either a 'case' or a 'cause'");
	if (name && !strpbrk(name, "/" WILDCARDS))
		return reader_mismatch(READER_AT(reader, "case", 0), node_get(node, "case"),
				       "a name, as suite/id, or a glob");
	if (name && baseline_find(entries, name))
		return reader_fail(reader, node, "duplicate entry for %.200s", name);
	if (!reason[strspn(reason, " \t\r\n")])
		return reader_fail(reader, node_get(node, "reason"), "give a reason for accepting %.200s",
				   name ?: cause);
	if (expires && !is_date(expires))
		return reader_mismatch(READER_AT(reader, "expires", 0),
				       node_get(node, "expires") ?: node_get(node, "expiry"), "a date as YYYY-MM-DD");

	struct baseline_entry *entry =
		baseline_add(entries, name ? ENTRY_CASE : ENTRY_CAUSE, name ?: cause, reason, expires);
	/* Someone who deletes the last item leaves the key blank, and does not mean "anything". */
	entry->lists_reached = node_get(node, "reached");
	json_to_strv(written.reached, &entry->reached);
	return true;
}

static bool add_entries(const struct reader *reader, const struct node *document, const json_t *normal, const char *key,
			struct baseline_entries *added)
{
	const json_t *entries = json_object_get(normal, key);
	const struct node *nodes = NULL;

	/* The first spelling of the key may have been left blank. */
	for (size_t i = 0; i < document->count; i++)
		if (node_spells(node_key(document, i)->text, key) && node_value(document, i)->kind == NODE_LIST)
			nodes = node_value(document, i);
	for (size_t i = 0; nodes && i < json_array_size(entries); i++)
		if (!add_entry(READER_AT(reader, key, 0), nodes->items[i], json_array_get(entries, i), added))
			return false;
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

	*baseline = (struct baseline){ .cases = json_object() };
	if (normal && add_entries(&reader, document, normal, "findings", &baseline->findings) &&
	    add_entries(&reader, document, normal, "skips", &baseline->skips) &&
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

/* A glob that fits no case is left as a name, and so is reported as one that has vanished. */
static bool is_glob(const struct baseline *baseline, const char *subject, const struct suite_set *set)
{
	const char *name;
	json_t *definition;

	if (!strpbrk(subject, WILDCARDS) || json_object_get(baseline->cases, subject) ||
	    json_object_get(set->by_name, subject))
		return false;
	json_object_foreach (set->by_name, name, definition)
		if (fnmatch(subject, name, 0) == 0 ||
		    fnmatch(subject, test_case_read(definition).property ?: "", 0) == 0)
			return true;
	return false;
}

static int check_cause(const char *id, const struct suite_set *set, const struct causes *causes, struct error *err)
{
	AUTO_STRV struct strv ids = { 0 };

	if (causes_find(causes, id) || json_object_get(set->by_name, id))
		return 0;
	for (size_t i = 0; i < json_array_size(set->cases); i++)
		if (text_equal(id, test_case_read(json_array_get(set->cases, i)).cause))
			return 0;
	for (size_t i = 0; i < causes->count; i++)
		strv_add(&ids, causes->items[i].id);

	const char *nearest = text_nearest(id, (const char *const *)strv_array(&ids));
	if (nearest)
		return error_fail(err, "unknown cause '%.100s'; did you mean '%s'?", id, nearest);
	return error_fail(err, "unknown cause '%.100s'; results.json has the id of each under 'causes'", id);
}

static int resolve_entries(struct baseline *baseline, struct baseline_entries *entries, const struct suite_set *set,
			   const struct causes *causes, struct error *err)
{
	for (size_t i = 0; i < entries->count; i++) {
		struct baseline_entry *entry = &entries->items[i];

		if (entry->kind == ENTRY_CAUSE) {
			if (check_cause(entry->subject, set, causes, err) < 0)
				return error_result(err);
		} else if (is_glob(baseline, entry->subject, set)) {
			entry->kind = ENTRY_GLOB;
			json_object_del(entries->by_case, entry->subject);
		} else if (!json_object_get(baseline->cases, entry->subject)) {
			json_object_set_new(baseline->cases, entry->subject, json_null());
		}
	}
	return 0;
}

int baseline_resolve(struct baseline *baseline, const struct suite_set *set, const struct causes *causes,
		     struct error *err)
{
	if (resolve_entries(baseline, &baseline->findings, set, causes, err) < 0)
		return error_result(err);
	return resolve_entries(baseline, &baseline->skips, set, causes, err);
}

bool baseline_expects(const struct baseline *baseline, const char *name, const struct suite_set *set,
		      const struct criteria *criteria)
{
	const struct test_case loaded = test_case_read(json_object_get(set->by_name, name));
	const char *category = json_get_text(baseline->cases, name, NULL);

	return criteria_admit(criteria, name, category ?: loaded.category, loaded.tags);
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

static void free_entries(struct baseline_entries *entries)
{
	for (size_t i = 0; i < entries->count; i++) {
		free(entries->items[i].subject);
		free(entries->items[i].reason);
		free(entries->items[i].expires);
		strv_free(&entries->items[i].reached);
	}
	free(entries->items);
	json_decref(entries->by_case);
}

void baseline_free(struct baseline *baseline)
{
	free_entries(&baseline->findings);
	free_entries(&baseline->skips);
	json_decref(baseline->cases);
	*baseline = (struct baseline){ 0 };
}
