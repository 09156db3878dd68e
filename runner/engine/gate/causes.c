#include "engine/gate/causes.h"

#include "base/json.h"
#include "base/text.h"
#include "config/document.h"

#define MOST_CAUSES 1000

static const struct field cause_fields[] = {
	{ "id", FIELD_TEXT, "by which cases and baselines name it", .required = true, INTO(cause, id) },
	{ "title", FIELD_TEXT, "what is wrong, as a plain statement", .required = true, INTO(cause, title) },
	{ "remedy", FIELD_TEXT, "how to mend it", INTO(cause, remedy) },
	{ "flags", FIELD_DICT, "the remedy for a known launcher, by the name of its program", .item = &field_text,
	  INTO(cause, flags) },
	{ "cases", FIELD_LIST, "properties or cases, or globs of them, whose failure shows it", .item = &field_text,
	  INTO(cause, cases) },
	{ "explains", FIELD_LIST, "those whose failure then follows from it", .item = &field_text,
	  INTO(cause, explains) },
	{ "if_breached", FIELD_LIST, "it applies only if each of these failed", .item = &field_text,
	  INTO(cause, breached) },
	{ "if_held", FIELD_LIST, "it applies only if each of these passed", .item = &field_text, INTO(cause, held) },
	{ 0 },
};

const struct field causes_fields[] = {
	{ "version", FIELD_INT, "of this format: 1", .required = true },
	{ "causes", FIELD_LIST, "in order of precedence", .required = true,
	  .item = &(const struct field){ "", FIELD_MAP, .fields = cause_fields } },
	{ 0 },
};

void causes_from_json(struct causes *causes, json_t *rules)
{
	*causes = (struct causes){ json_incref(rules), xcalloc(json_array_size(rules) + 1, sizeof *causes->items),
				   json_array_size(rules) };
	for (size_t i = 0; i < causes->count; i++) {
		struct cause *cause = &causes->items[i];

		members_read(cause_fields, json_array_get(rules, i), cause);
		cause->id = cause->id ?: "";
		cause->title = cause->title ?: "";
	}
}

int causes_add_file(struct causes *causes, const char *path, struct error *err)
{
	json_auto_t *file = NULL, *ids = json_object(), *rules = json_array(), *earlier = json_copy(causes->source);
	json_t *rule;
	size_t index;

	if (document_read_file(path, causes_fields, &file, err) < 0)
		return error_result(err);
	if (json_array_size(json_object_get(file, "causes")) > MOST_CAUSES)
		return error_fail(err, "%s: over the limit of %d causes in one file", path, MOST_CAUSES);
	json_array_foreach (json_object_get(file, "causes"), index, rule) {
		const char *id = json_get_text(rule, "id", "");
		const struct cause *known = causes_find(causes, id);

		if (!*id || json_object_get(ids, id))
			return error_fail(err, "%s: cause %zu needs an id of its own, not '%.100s'", path, index + 1,
					  id);
		json_object_set_new(ids, id, json_true());
		if (known)
			json_array_set(earlier, (size_t)(known - causes->items), rule);
		else
			json_array_append(rules, rule);
	}
	json_array_extend(rules, earlier);
	causes_free(causes);
	causes_from_json(causes, rules);
	return 0;
}

void causes_free(struct causes *causes)
{
	for (size_t i = 0; i < causes->count; i++)
		members_free(cause_fields, &causes->items[i]);
	free(causes->items);
	json_decref(causes->source);
	*causes = (struct causes){ 0 };
}

const struct cause *causes_find(const struct causes *causes, const char *id)
{
	for (size_t i = 0; i < causes->count; i++)
		if (text_equal(causes->items[i].id, id))
			return &causes->items[i];
	return NULL;
}

/* What the cases that fit a glob came to. */
struct tally {
	size_t breached, held, not_run;
};

static struct tally tally(const struct case_list *cases, const char *glob)
{
	const struct case_result *each;
	struct tally sum = { 0 };

	FOR_EACH_RESULT (each, cases) {
		if (!case_matches(each, glob))
			continue;
		sum.breached += case_is_finding(each);
		sum.held += case_ended_as(each, OUTCOME_PASS);
		sum.not_run += !each->record;
	}
	return sum;
}

/* With `hopeful`, a case that has not run counts as whatever the rule asks of it. */
static bool conditions_hold(const struct cause *cause, const struct case_list *cases, bool hopeful)
{
	for (size_t i = 0; i < cause->breached.count; i++) {
		struct tally sum = tally(cases, cause->breached.items[i]);

		if (!sum.breached && !(hopeful && sum.not_run))
			return false;
	}
	for (size_t i = 0; i < cause->held.count; i++) {
		struct tally sum = tally(cases, cause->held.items[i]);

		if (sum.breached || (!sum.held && !(hopeful && sum.not_run)))
			return false;
	}
	return true;
}

static bool is_unassigned(const struct case_result *result)
{
	return case_is_finding(result) && !result->cause;
}

/* A rule takes what it `explains` only if one of its own `cases` shows that the cause is there. */
static void apply_rule(const struct cause *cause, struct case_list *cases)
{
	struct case_result *each;
	bool shown = false;

	FOR_EACH_RESULT (each, cases)
		shown = shown || (is_unassigned(each) && case_matches_any(each, &cause->cases));
	if (!shown || !conditions_hold(cause, cases, false))
		return;
	FOR_EACH_RESULT (each, cases)
		if (is_unassigned(each) &&
		    (case_matches_any(each, &cause->cases) || case_matches_any(each, &cause->explains)))
			each->cause = cause->id;
}

void causes_assign(const struct causes *causes, struct case_list *cases)
{
	struct case_result *each;

	FOR_EACH_RESULT (each, cases)
		each->cause = case_is_finding(each) ? each->named_cause : NULL;
	for (size_t i = 0; i < causes->count; i++)
		apply_rule(&causes->items[i], cases);
	FOR_EACH_RESULT (each, cases)
		if (is_unassigned(each))
			each->cause = each->name;
}

bool cause_covers(const struct causes *causes, const char *id, const struct case_result *result, bool or_follows)
{
	const struct cause *cause = causes_find(causes, id);

	if (result->named_cause || !cause)
		return text_equal(id, result->named_cause ?: result->name);
	return case_matches_any(result, &cause->cases) || (or_follows && case_matches_any(result, &cause->explains));
}

bool cause_may_hold(const struct causes *causes, const char *id, const struct case_result *finding,
		    const struct case_list *cases)
{
	const struct cause *cause = causes_find(causes, id), *actual = causes_find(causes, finding->cause);
	const struct case_result *each;

	if (text_equal(id, finding->cause))
		return true;
	/* The rules lie in one array in order of precedence, so the lower pointer is the rule that wins. */
	if (!cause_covers(causes, id, finding, true) || (actual && (!cause || actual < cause)))
		return false;
	if (!cause || finding->named_cause)
		return true;
	if (!conditions_hold(cause, cases, true))
		return false;
	FOR_EACH_RESULT (each, cases) {
		const struct cause *taken_by = case_is_finding(each) ? causes_find(causes, each->cause) : NULL;
		bool may_show = !each->record || (case_is_finding(each) && (!taken_by || taken_by >= cause));

		if (may_show && cause_covers(causes, id, each, false))
			return true;
	}
	return false;
}
