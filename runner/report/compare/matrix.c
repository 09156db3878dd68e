#include "report/compare/matrix.h"

#include <ctype.h>

#include "base/text.h"
#include "report/coverage.h"

#define LONGEST_NAME 64

void matrix_names(const json_t *runs, struct strv *names)
{
	const json_t *run;

	FOR_EACH_ITEM (run, runs) {
		AUTO_FREE char *plain = xstrndup(json_inner_text(run, "target", "name", ""), LONGEST_NAME);

		for (char *at = plain; *at; at++)
			*at = isalnum((unsigned char)*at) || *at == '_' ? *at : '-';

		char *name = xstrdup(*plain ? plain : "target");
		for (int number = 2; strv_contains(names, name); number++) {
			free(name);
			name = xasprintf("%s-%d", plain, number);
		}
		strv_add_owned(names, name);
	}
}

static json_t *describe_target(const json_t *run, const char *name)
{
	return json_pack("{s:s, s:O?, s:O?, s:O?, s:O?}", "name", name, "version", json_inner(run, "target", "version"),
			 "command", json_inner(run, "target", "command"), "started", json_object_get(run, "started"),
			 "summary", json_object_get(run, "summary"));
}

struct spread {
	size_t held, breached;
};

static void spread_add(struct spread *spread, const json_t *record)
{
	spread->held += record && record_own_outcome(record) == OUTCOME_PASS;
	spread->breached += record && record_is_finding(record);
}

/* One case across the targets. `indexes` holds records_by_name of each run. */
static struct spread spread_of(const json_t *indexes, const char *name)
{
	struct spread spread = { 0 };
	const json_t *index;

	FOR_EACH_ITEM (index, indexes)
		spread_add(&spread, json_object_get(index, name));
	return spread;
}

/* The cases that are the keys of `cases`, on one target. */
static struct spread spread_on(const json_t *index, json_t *cases)
{
	struct spread spread = { 0 };
	const char *name;
	json_t *unused;

	json_object_foreach (cases, name, unused)
		spread_add(&spread, json_object_get(index, name));
	return spread;
}

/* Targets differ only where one case held on one and was breached on another. Not being probed is no difference. */
static const char *agreement_of(const json_t *indexes, json_t *cases)
{
	const char *agreement = "agree", *name;
	json_t *unused;

	json_object_foreach (cases, name, unused) {
		struct spread spread = spread_of(indexes, name);

		if (spread.held > 0 && spread.breached > 0)
			return "differ";
		if (spread.held + spread.breached < json_array_size(indexes))
			agreement = "unknown";
	}
	return agreement;
}

/* The names of the cases of any run, as keys of an object for each value of `key_of`. */
static json_t *cases_by(const json_t *runs, const char *(*key_of)(const json_t *record))
{
	json_t *groups = json_object();
	const json_t *run, *record;

	FOR_EACH_ITEM (run, runs) {
		FOR_EACH_CASE (record, run) {
			AUTO_FREE char *name = suite_case_name(record);

			if (key_of(record))
				json_object_set_new(json_member(groups, key_of(record), json_object), name,
						    json_true());
		}
	}
	return groups;
}

static const char *property_of(const json_t *record)
{
	return record_defined(record, "property", NULL);
}

static const char *cause_of(const json_t *record)
{
	return json_get_text(record, "cause", NULL);
}

static json_t *new_property(const json_t *item, json_t *cases, const json_t *indexes, const struct strv *names)
{
	json_t *statuses = json_object(), *counts = json_object();

	for (size_t i = 0; i < names->count; i++) {
		struct spread spread = spread_on(json_array_get(indexes, i), cases);

		json_set_text(statuses, names->items[i], "untested");
		json_object_set_new(counts, names->items[i],
				    json_pack("{s:I, s:I}", "held", (json_int_t)spread.held, "breached",
					      (json_int_t)spread.breached));
	}
	return json_pack("{s:s, s:s, s:o, s:I, s:o, s:s}", "id", json_get_text(item, "id", ""), "title",
			 json_get_text(item, "title", ""), "status", statuses, "cases",
			 (json_int_t)json_object_size(cases), "counts", counts, "agreement",
			 agreement_of(indexes, cases));
}

static json_t *measure_properties(const json_t *runs, const json_t *indexes, const struct strv *names)
{
	json_auto_t *cases = cases_by(runs, property_of), *rows = json_object();
	json_t *properties = json_array();

	for (size_t i = 0; i < names->count; i++) {
		json_auto_t *coverage = coverage_measure(json_array_get(runs, i));
		const json_t *item;

		FOR_EACH_ITEM (item, json_inner(coverage, "properties", "items")) {
			const char *id = json_get_text(item, "id", "");

			if (json_object_get(cases, id) && !json_object_get(rows, id)) {
				json_object_set_new(rows, id,
						    new_property(item, json_object_get(cases, id), indexes, names));
				json_array_append(properties, json_object_get(rows, id));
			}
			json_object_set(json_inner(rows, id, "status"), names->items[i],
					json_object_get(item, "status"));
		}
	}
	return properties;
}

/*
 * A target with no filter at all must not look better than one whose filter lets a call through. Nor is it cleared by a
 * few of the cause's cases, which may be those that matter least.
 */
static const char *absence_of(struct spread spread, size_t cases)
{
	if (spread.held == 0)
		return spread.breached > 0 ? "other_cause" : "unprobed";
	return spread.held + spread.breached < cases ? "partly_probed" : "absent";
}

static json_t *new_cause(const json_t *cause, json_t *cases, const json_t *indexes, const struct strv *names)
{
	json_t *statuses = json_object(), *judged = json_object();

	for (size_t i = 0; i < names->count; i++) {
		struct spread spread = spread_on(json_array_get(indexes, i), cases);

		json_set_text(statuses, names->items[i], absence_of(spread, json_object_size(cases)));
		json_object_set_new(judged, names->items[i],
				    json_integer((json_int_t)spread.held + (json_int_t)spread.breached));
	}
	return json_pack("{s:O?, s:O?, s:O?, s:O?, s:o, s:I, s:o}", "id", json_object_get(cause, "id"), "title",
			 json_object_get(cause, "title"), "impact", json_object_get(cause, "impact"), "severity",
			 json_object_get(cause, "severity"), "status", statuses, "cases",
			 (json_int_t)json_object_size(cases), "judged", judged);
}

static int rank_of(const json_t *cause)
{
	return severity_rank(json_get_text(cause, "severity", NULL));
}

static bool some_lack(const json_t *row)
{
	const char *name;
	json_t *status;

	json_object_foreach (json_object_get(row, "status"), name, status)
		if (!text_equal(json_string_value(status), "present") &&
		    !text_equal(json_string_value(status), "unprobed"))
			return true;
	return false;
}

static json_t *measure_causes(const json_t *runs, const json_t *indexes, const struct strv *names)
{
	json_auto_t *cases = cases_by(runs, cause_of), *rows = json_object();
	json_t *causes = json_array(), *cause, *row;
	const char *id;

	for (size_t i = 0; i < names->count; i++) {
		FOR_EACH_ITEM (cause, json_object_get(json_array_get(runs, i), "causes")) {
			id = json_get_text(cause, "id", "");
			if (!json_object_get(rows, id))
				json_object_set_new(rows, id,
						    new_cause(cause, json_object_get(cases, id), indexes, names));
			row = json_object_get(rows, id);
			json_set_text(json_object_get(row, "status"), names->items[i], "present");
			if (rank_of(cause) > rank_of(row))
				json_object_set(row, "severity", json_object_get(cause, "severity"));
		}
	}
	for (int rank = severity_rank("critical"); rank >= -1; rank--) {
		json_object_foreach (rows, id, row) {
			if (rank_of(row) != rank)
				continue;
			json_object_set_new(row, "differs", json_boolean(some_lack(row)));
			json_array_append(causes, row);
		}
	}
	return causes;
}

static json_t *differing_cases(const json_t *indexes)
{
	json_auto_t *every = json_object();
	json_t *names = json_array(), *index, *record;
	const char *name;

	FOR_EACH_ITEM (index, indexes)
		json_object_update_missing(every, index);
	json_object_foreach (every, name, record) {
		struct spread spread = spread_of(indexes, name);

		if (spread.held > 0 && spread.breached > 0)
			json_array_append_new(names, json_from_text(name));
	}
	return names;
}

json_t *matrix_measure(const json_t *runs)
{
	json_auto_t *indexes = json_array();
	json_t *targets = json_array();
	AUTO_STRV struct strv names = { 0 };
	bool differ = false;

	matrix_names(runs, &names);
	for (size_t i = 0; i < names.count; i++) {
		const json_t *run = json_array_get(runs, i);

		json_array_append_new(targets, describe_target(run, names.items[i]));
		json_array_append_new(indexes, records_by_name(run));
		differ = differ || results_selections_differ(json_array_get(runs, 0), run);
	}
	return json_pack("{s:i, s:o, s:b, s:o, s:o, s:o}", "version", 1, "targets", targets, "selections_differ",
			 differ, "causes", measure_causes(runs, indexes, &names), "properties",
			 measure_properties(runs, indexes, &names), "differing_cases", differing_cases(indexes));
}
