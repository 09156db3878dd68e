#include "report/compare/matrix.h"

#include <ctype.h>

#include "base/text.h"
#include "report/coverage.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/sections/sections.h"
#include "report/summary.h"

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

static json_t *new_row(const json_t *item, const struct strv *names)
{
	json_t *statuses = json_object();

	for (size_t i = 0; i < names->count; i++)
		json_set_text(statuses, names->items[i], "untested");
	return json_pack("{s:s, s:s, s:o}", "id", json_get_text(item, "id", ""), "title",
			 json_get_text(item, "title", ""), "status", statuses);
}

static bool was_tried(const json_t *row)
{
	const char *name;
	json_t *status;

	json_object_foreach (json_object_get(row, "status"), name, status)
		if (!text_equal(json_string_value(status), "untested"))
			return true;
	return false;
}

json_t *matrix_measure(const json_t *runs)
{
	json_t *targets = json_array(), *properties = json_array(), *row;
	json_auto_t *rows = json_object();
	AUTO_STRV struct strv names = { 0 };
	const char *id;

	matrix_names(runs, &names);
	for (size_t i = 0; i < names.count; i++) {
		json_auto_t *coverage = coverage_measure(json_array_get(runs, i));
		const json_t *item;

		json_array_append_new(targets, describe_target(json_array_get(runs, i), names.items[i]));
		FOR_EACH_ITEM (item, json_inner(coverage, "properties", "items")) {
			id = json_get_text(item, "id", "");
			if (!json_object_get(rows, id))
				json_object_set_new(rows, id, new_row(item, &names));
			json_object_set(json_inner(rows, id, "status"), names.items[i],
					json_object_get(item, "status"));
		}
	}
	json_object_foreach (rows, id, row)
		if (was_tried(row))
			json_array_append(properties, row);
	return json_pack("{s:i, s:o, s:o}", "version", 1, "targets", targets, "properties", properties);
}

static void add_targets(struct page *page, const json_t *runs, const struct strv *names)
{
	AUTO_TABLE struct table table = table_headed("target|verdict|risk|cases"), commands = TABLE_OF_FACTS;

	for (size_t i = 0; i < names->count; i++) {
		const json_t *run = json_array_get(runs, i);
		AUTO_FREE char *version = xasprintf("%s, version", names->items[i]);
		AUTO_FREE char *command = xasprintf("%s, command", names->items[i]);
		AUTO_BUF struct buf text = { 0 };
		enum tone tone;
		const char *word = summary_word(run, &tone);

		table_add(&table, TONE_PLAIN, names->items[i]);
		table_addf(&table, tone, "%s%s", word, summary_caveat_mark(run));
		table_add(&table, TONE_PLAIN, json_inner_text(run, "summary", "risk", ""));
		summary_sentence(&text, run);
		table_take(&table, TONE_PLAIN, &text);
		explain_launcher(&text, json_object_get(run, "target"));
		table_fact(&commands, version, TONE_PLAIN, json_inner_text(run, "target", "version", NULL));
		table_fact(&commands, command, TONE_CODE, buf_text(&text));
	}
	page_table(page, &table);
	page_table(page, &commands);
}

static bool targets_differ(const json_t *row, const struct strv *names)
{
	for (size_t i = 1; i < names->count; i++)
		if (!json_equal(json_inner(row, "status", names->items[i]), json_inner(row, "status", names->items[0])))
			return true;
	return false;
}

static void add_rows(struct page *page, const json_t *matrix, const struct strv *names, bool differing)
{
	AUTO_FREE char *joined = strv_join(names, "|"), *headings = xasprintf("property|%s|what must hold", joined);
	AUTO_TABLE struct table table = table_headed(headings);
	const json_t *row;

	FOR_EACH_ITEM (row, json_object_get(matrix, "properties")) {
		if (targets_differ(row, names) != differing)
			continue;
		table_add(&table, TONE_PLAIN, json_get_text(row, "id", ""));
		for (size_t i = 0; i < names->count; i++) {
			const char *status = json_inner_text(row, "status", names->items[i], "");

			table_add(&table, coverage_tone(status), status);
		}
		table_add(&table, TONE_PLAIN, json_get_text(row, "title", ""));
	}
	if (table_rows(&table) > 0)
		page_heading(page, 3, "Where the targets %s (%zu)", differing ? "differ" : "agree", table_rows(&table));
	page_table(page, &table);
}

void section_matrix(struct page *page, const struct report *report)
{
	const json_t *runs = report->extras.compared;
	AUTO_STRV struct strv names = { 0 };

	if (!runs)
		return;

	json_auto_t *matrix = matrix_measure(runs);
	matrix_names(runs, &names);
	page_heading(page, 2, "Properties by target");
	add_targets(page, runs, &names);
	add_rows(page, matrix, &names, true);
	add_rows(page, matrix, &names, false);
}
