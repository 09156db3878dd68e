#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/yaml.h"
#include "engine/baseline.h"

static void keep_entry(json_t *entries, const json_t *earlier, const char *name)
{
	if (json_object_get(earlier, name))
		json_object_set(entries, name, json_object_get(earlier, name));
}

static void accept_case(json_t *entries, const json_t *earlier, const char *name, json_t *reason)
{
	json_object_set_new(entries, name, json_pack("{so}", "reason", reason));
	keep_entry(entries, earlier, name);
}

/* Goes by the outcome that the case had before a baseline changed it. */
static void add_record(struct baseline *next, const struct baseline *earlier, const json_t *record, const char *today)
{
	const char *outcome = json_get_text(record, "outcome", NULL), *ruling = json_get_text(record, "baseline", NULL);
	AUTO_FREE char *name = suite_case_name(record);

	json_object_set(next->cases, name, json_object_get(record, "category"));
	json_object_del(next->findings, name);
	json_object_del(next->skips, name);
	if (text_equal(ruling, "fixed") || text_equal(outcome, "pass"))
		return;
	if (text_equal(outcome, "fail") || text_equal(outcome, "xfail")) {
		accept_case(next->findings, earlier->findings, name, json_from_format("known on %.10s", today));
	} else if (text_equal(outcome, "skip") || ruling) {
		accept_case(next->skips, earlier->skips, name,
			    json_from_text(json_get_text(record, "reason", "skipped")));
		keep_entry(next->findings, earlier->findings, name);
	} else {
		keep_entry(next->findings, earlier->findings, name);
		keep_entry(next->skips, earlier->skips, name);
	}
}

static void sort_names(json_t *by_name, struct strv *names)
{
	const char *name;
	json_t *value;

	json_object_foreach (by_name, name, value)
		strv_add(names, name);
	strv_sort(names);
}

static void append_line(struct buf *out, const char *opening, const char *text)
{
	buf_puts(out, opening);
	yaml_append_quoted(out, text);
	buf_putc(out, '\n');
}

static void append_entries(struct buf *out, const char *key, json_t *entries)
{
	AUTO_STRV struct strv names = { 0 };

	sort_names(entries, &names);
	buf_printf(out, "%s:%s\n", key, names.count ? "" : " []");
	for (size_t i = 0; i < names.count; i++) {
		const json_t *entry = json_object_get(entries, names.items[i]);

		append_line(out, "  - case: ", names.items[i]);
		append_line(out, "    reason: ", json_get_text(entry, "reason", ""));
		if (json_object_get(entry, "expires"))
			append_line(out, "    expires: ", json_get_text(entry, "expires", ""));
	}
}

static void append_cases(struct buf *out, json_t *cases)
{
	AUTO_STRV struct strv names = { 0 };

	sort_names(cases, &names);
	buf_puts(out, "# A run that should hold one of these cases, and does not, exits 3.\ncases:\n");
	for (const char *const *category = suite_categories; *category; category++) {
		size_t listed = 0;

		for (size_t i = 0; i < names.count; i++) {
			if (!text_equal(json_get_text(cases, names.items[i], NULL), *category))
				continue;
			if (listed++ == 0)
				buf_printf(out, "  %s:\n", *category);
			append_line(out, "    - ", names.items[i]);
		}
	}
}

int baseline_write(const char *path, const json_t *results, const struct baseline *earlier, const struct suite_set *set,
		   const struct criteria *criteria, const struct selection *selection, struct error *err)
{
	AUTO_BASELINE struct baseline next = { json_object(), json_object(), json_object() };
	const json_t *records = json_object_get(results, "cases");
	AUTO_BUF struct buf text = { 0 };
	const char *name;
	json_t *category;

	json_object_foreach (earlier->cases, name, category) {
		if (!json_object_get(selection->whole, name) && baseline_expects(earlier, name, set, criteria))
			continue;
		json_object_set(next.cases, name, category);
		keep_entry(next.findings, earlier->findings, name);
		keep_entry(next.skips, earlier->skips, name);
	}
	for (size_t i = 0; i < json_array_size(records); i++)
		add_record(&next, earlier, json_array_get(records, i), json_get_text(results, "started", ""));
	buf_puts(&text, "# What `sandproof run --baseline` accepts. Give each entry its real reason and, if it should\n"
			"# not last, a last day as YYYY-MM-DD under the key `expires`.\nversion: 1\n");
	append_entries(&text, "findings", next.findings);
	append_entries(&text, "skips", next.skips);
	append_cases(&text, next.cases);
	return file_replace(path, text.data, text.length, err);
}
