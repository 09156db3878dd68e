#include "engine/gate/baseline_write.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/yaml.h"

struct baseline_draft {
	struct baseline next;
	struct gate earlier; /* the run, seen through the baseline that is being replaced */
	const char *new_reason;
	bool by_cause;
};

static struct baseline_entry *copy_entry(struct baseline_entries *entries, const struct baseline_entry *entry)
{
	struct baseline_entry *copy = baseline_add(entries, entry->kind, entry->subject, entry->reason, entry->expires);

	copy->lists_reached = entry->lists_reached;
	strv_extend(&copy->reached, strv_array(&entry->reached));
	return copy;
}

static void keep_entry(struct baseline_entries *entries, const struct baseline_entries *earlier, const char *name)
{
	if (baseline_find(earlier, name))
		copy_entry(entries, baseline_find(earlier, name));
}

static struct baseline_entry *find_wide(struct baseline_entries *entries, enum entry_kind kind, const char *subject)
{
	for (size_t i = 0; kind != ENTRY_CASE && i < entries->count; i++)
		if (entries->items[i].kind == kind && text_equal(entries->items[i].subject, subject))
			return &entries->items[i];
	return NULL;
}

/* A glob that someone wrote stays while it fits something. What we write is escaped, to fit nothing but itself. */
static void add_reached(struct baseline_entry *entry, const struct baseline_entry *earlier, const char *reached)
{
	AUTO_BUF struct buf escaped = { 0 };

	for (size_t i = 0; earlier && i < earlier->reached.count; i++) {
		if (fnmatch(earlier->reached.items[i], reached, 0) == 0) {
			strv_add(&entry->reached, earlier->reached.items[i]);
			return;
		}
	}
	for (; *reached; reached++)
		buf_printf(&escaped, "%s%c", strchr("*?[\\", *reached) ? "\\" : "", *reached);
	strv_add(&entry->reached, buf_text(&escaped));
}

static void add_finding(struct baseline_draft *draft, const struct case_result *finding)
{
	const struct baseline_entry *earlier =
		gate_find_entry(&draft->earlier, &draft->earlier.baseline->findings, finding);
	enum entry_kind kind = earlier ? earlier->kind : draft->by_cause ? ENTRY_CAUSE : ENTRY_CASE;
	const char *subject = earlier ? earlier->subject : draft->by_cause ? finding->cause : finding->name;
	struct baseline_entry *entry = find_wide(&draft->next.findings, kind, subject);

	if (!entry)
		entry = baseline_add(&draft->next.findings, kind, subject,
				     earlier ? earlier->reason : draft->new_reason, earlier ? earlier->expires : NULL);
	entry->lists_reached |= finding->lists_reached;
	for (size_t i = 0; i < finding->reached.count; i++)
		add_reached(entry, earlier, finding->reached.items[i]);
}

static void add_case(struct baseline_draft *draft, const struct case_result *result)
{
	const struct baseline *earlier = draft->earlier.baseline;
	bool is_skip = result->outcome == OUTCOME_SKIP && result->promised;

	if (result->outcome == OUTCOME_PASS)
		return;
	if (result->outcome == OUTCOME_FAIL && result->promised) {
		add_finding(draft, result);
		return;
	}
	/* This run has no say on it, so what was accepted stays so. */
	keep_entry(&draft->next.findings, &earlier->findings, result->name);
	keep_entry(&draft->next.skips, &earlier->skips, result->name);
	if (is_skip && !gate_find_entry(&draft->earlier, &earlier->skips, result))
		baseline_add(&draft->next.skips, ENTRY_CASE, result->name, result->reason ?: "skipped", NULL);
}

/* What the earlier baseline says of cases that this run did not look at. */
static void keep_unseen(struct baseline_draft *draft, const struct results *results)
{
	const struct baseline *earlier = draft->earlier.baseline;
	const struct results_origin *origin = &results->origin;
	const char *name;
	json_t *category;

	json_object_foreach (earlier->cases, name, category) {
		bool vanished = !json_object_get(origin->selection->whole, name) &&
				baseline_expects(earlier, name, origin->set, origin->criteria);

		if (vanished || json_object_get(draft->next.cases, name))
			continue;
		json_object_set(draft->next.cases, name, category);
		keep_entry(&draft->next.findings, &earlier->findings, name);
		keep_entry(&draft->next.skips, &earlier->skips, name);
	}
	for (const struct baseline_entry *entry = earlier->findings.items;
	     entry < earlier->findings.items + earlier->findings.count; entry++)
		if (entry->kind != ENTRY_CASE && !gate_has_seen_all(&draft->earlier, entry))
			copy_entry(&draft->next.findings, entry);
	for (size_t i = 0; i < earlier->skips.count; i++)
		if (earlier->skips.items[i].kind != ENTRY_CASE)
			copy_entry(&draft->next.skips, &earlier->skips.items[i]);
}

static void append_line(struct buf *out, const char *opening, const char *text)
{
	buf_puts(out, opening);
	yaml_append_quoted(out, text);
	buf_putc(out, '\n');
}

static int by_subject(const void *a, const void *b)
{
	const struct baseline_entry *first = a, *second = b;

	return (int)second->kind - (int)first->kind ?: strcmp(first->subject, second->subject);
}

/* Sorts them, so that two baselines can be compared line by line. */
static void append_entries(struct buf *out, const char *key, struct baseline_entries *entries)
{
	if (entries->count > 0)
		qsort(entries->items, entries->count, sizeof *entries->items, by_subject);
	buf_printf(out, "%s:%s\n", key, entries->count ? "" : " []");
	for (size_t i = 0; i < entries->count; i++) {
		struct baseline_entry *entry = &entries->items[i];

		append_line(out, entry->kind == ENTRY_CAUSE ? "  - cause: " : "  - case: ", entry->subject);
		append_line(out, "    reason: ", entry->reason);
		if (entry->expires)
			append_line(out, "    expires: ", entry->expires);
		if (entry->lists_reached)
			buf_printf(out, "    reached:%s\n", entry->reached.count ? "" : " []");
		strv_sort_unique(&entry->reached);
		for (size_t k = 0; k < entry->reached.count; k++)
			append_line(out, "      - ", entry->reached.items[k]);
	}
}

static void append_cases(struct buf *out, json_t *cases)
{
	AUTO_STRV struct strv names = { 0 };
	const char *name;
	json_t *value;

	json_object_foreach (cases, name, value)
		strv_add(&names, name);
	strv_sort(&names);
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

int baseline_write(const char *path, struct results *results, const struct baseline *earlier, bool by_cause,
		   struct error *err)
{
	AUTO_FREE char *new_reason = xasprintf("known on %.10s", results->gate.today);
	struct baseline_draft draft = { { .cases = json_object() }, results->gate, new_reason, by_cause };
	AUTO_BUF struct buf text = { 0 };
	const struct case_result *each;

	draft.earlier.baseline = earlier;
	FOR_EACH_RESULT (each, &results->cases)
		if (each->record)
			json_set_text(draft.next.cases, each->name, each->category);
	keep_unseen(&draft, results);
	FOR_EACH_RESULT (each, &results->cases)
		if (each->record)
			add_case(&draft, each);
	buf_puts(&text, "# What `sandproof run --baseline` accepts. Give each entry its real reason and, if it should\n"
			"# not last, a last day as YYYY-MM-DD under the key `expires`.\nversion: 1\n");
	append_entries(&text, "findings", &draft.next.findings);
	append_entries(&text, "skips", &draft.next.skips);
	append_cases(&text, draft.next.cases);
	baseline_free(&draft.next);
	return file_replace(path, text.data, text.length, err);
}
