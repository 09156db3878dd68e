#include "engine/cases/selection.h"

#include <fnmatch.h>

#include "base/json.h"
#include "base/text.h"
#include "engine/cases/test_case.h"

/* Why cases that the criteria ask for were left out all the same. */
struct passed_over {
	size_t policy, target;
};

static bool fits(const char *glob, const char *name)
{
	const char *slash = strchr(name, '/');

	if (text_equal(glob, name) || fnmatch(glob, name, 0) == 0)
		return true;
	if (!slash)
		return false;

	AUTO_FREE char *suite = xstrndup(name, (size_t)(slash - name));
	return fnmatch(glob, slash + 1, 0) == 0 || fnmatch(glob, suite, 0) == 0;
}

static bool any_fits(const struct strv *globs, const char *name)
{
	for (size_t i = 0; i < globs->count; i++)
		if (fits(globs->items[i], name))
			return true;
	return false;
}

bool criteria_admit(const struct criteria *criteria, const char *name, const char *category, const json_t *tags)
{
	bool tagged = criteria->tags.count == 0;

	for (size_t i = 0; i < criteria->tags.count; i++)
		tagged = tagged || json_has_text(tags, criteria->tags.items[i]);
	return tagged && (!criteria->categories.count || strv_contains(&criteria->categories, category ?: "")) &&
	       (!criteria->filters.count || any_fits(&criteria->filters, name)) && !any_fits(&criteria->excludes, name);
}

static bool suits_target(const struct test_case *test, const struct target *target)
{
	if (test->targets && !target_is_among(target, test->targets))
		return false;
	return target_can(target, CAN_RUN_ALL_CASES) || test->uses_target;
}

static bool is_taken(const char *name, const json_t *definition, const struct criteria *criteria,
		     const struct target *target, struct passed_over *passed_over)
{
	const struct test_case test = test_case_read(definition);

	if (!criteria_admit(criteria, name, test.category, test.tags))
		return false;
	if (!suits_target(&test, target)) {
		passed_over->target++;
		return false;
	}
	/* A case's full name asks for it, so that the command that reruns a failure works for every case. */
	if (json_has_text(test.tags, "policy") && !criteria->policy && !strv_contains(&criteria->tags, "policy") &&
	    !strv_contains(&criteria->filters, name)) {
		passed_over->policy++;
		return false;
	}
	return true;
}

static int check_filter(const char *glob, const struct suite_set *set, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };
	const char *name;
	json_t *definition;

	json_object_foreach (set->by_name, name, definition)
		if (fits(glob, name))
			return 0;
	for (size_t i = 0; i < json_array_size(set->templates); i++) {
		const struct test_case template = test_case_read(json_array_get(set->templates, i));

		if (text_equal(glob, template.suite))
			return error_fail(err, "no case matches --filter '%.200s', since the target promises no '%s'",
					  glob, template.made_from);
	}
	json_object_foreach (set->by_name, name, definition)
		strv_add(&names, strchr(glob, '/') ? name : test_case_read(definition).id);

	const char *nearest = text_nearest(glob, (const char *const *)strv_array(&names));
	if (nearest)
		return error_fail(err, "no case matches --filter '%.200s'; did you mean '%s'?", glob, nearest);
	return error_fail(err, "no case matches --filter '%.200s'; 'sandproof list' shows the names", glob);
}

static int check_tag(const char *tag, const struct suite_set *set, struct error *err)
{
	AUTO_STRV struct strv tags = { 0 };

	for (size_t i = 0; i < json_array_size(set->cases); i++)
		json_to_strv(test_case_read(json_array_get(set->cases, i)).tags, &tags);
	if (strv_contains(&tags, tag))
		return 0;

	const char *nearest = text_nearest(tag, (const char *const *)strv_array(&tags));
	if (nearest)
		return error_fail(err, "no case has the tag '%.200s'; did you mean '%s'?", tag, nearest);
	return error_fail(err, "no case has the tag '%.200s'", tag);
}

static int refuse_empty(const struct passed_over *passed_over, const struct target *target, struct error *err)
{
	if (passed_over->policy)
		return error_fail(err, "no case is selected: those that fit are tagged 'policy'; add --policy-probes");
	if (passed_over->target)
		return error_fail(err, "no case is selected: those that fit do not apply to the target %s",
				  target->name);
	return error_fail(err, "no case is selected");
}

/*
 * Deals the cases out in the order of their names. Shards then differ by one case at most, each gets its share of every
 * suite, and the order in which a machine found the files makes no difference.
 */
static void take_shard(struct selection *selection, const struct criteria *criteria)
{
	AUTO_STRV struct strv names = { 0 };
	json_auto_t *ours = json_object();
	size_t position = 0;
	const char *name;
	json_t *definition;

	json_object_foreach (selection->whole, name, definition)
		strv_add(&names, name);
	strv_sort(&names);

	AUTO_FREE char *joined = strv_join(&names, "\n");
	sha256_hex(joined, strlen(joined), selection->digest);
	for (size_t i = (size_t)criteria->shard - 1; criteria->shards && i < names.count; i += (size_t)criteria->shards)
		json_object_set_new(ours, names.items[i], json_true());
	selection->positions = xcalloc(names.count, sizeof *selection->positions);
	json_object_foreach (selection->whole, name, definition) {
		if (!criteria->shards || json_object_get(ours, name)) {
			selection->positions[json_array_size(selection->definitions)] = position;
			json_array_append(selection->definitions, definition);
		} else {
			json_array_append(selection->left_out, definition);
		}
		position++;
	}
}

int selection_make(struct selection *selection, const struct suite_set *set, const struct criteria *criteria,
		   const struct target *target, struct error *err)
{
	const struct criteria unnarrowed = { .policy = criteria->policy };
	struct passed_over passed_over = { 0 };
	const char *name;
	json_t *definition;

	*selection =
		(struct selection){ .definitions = json_array(), .whole = json_object(), .left_out = json_array() };
	for (size_t i = 0; i < criteria->filters.count; i++)
		if (check_filter(criteria->filters.items[i], set, err) < 0)
			return error_result(err);
	for (size_t i = 0; i < criteria->tags.count; i++)
		if (check_tag(criteria->tags.items[i], set, err) < 0)
			return error_result(err);
	json_object_foreach (set->by_name, name, definition) {
		if (is_taken(name, definition, criteria, target, &passed_over))
			json_object_set(selection->whole, name, definition);
		else if (is_taken(name, definition, &unnarrowed, target, &(struct passed_over){ 0 }))
			json_array_append(selection->left_out, definition);
	}
	if (json_object_size(selection->whole) == 0)
		return refuse_empty(&passed_over, target, err);
	take_shard(selection, criteria);
	if (json_array_size(selection->definitions) == 0)
		return error_fail(err, "shard %ld/%ld is empty: use no more shards than the %zu selected cases",
				  criteria->shard, criteria->shards, json_object_size(selection->whole));
	return 0;
}

void criteria_free(struct criteria *criteria)
{
	strv_free(&criteria->categories);
	strv_free(&criteria->tags);
	strv_free(&criteria->filters);
	strv_free(&criteria->excludes);
}

void selection_free(struct selection *selection)
{
	json_decref(selection->definitions);
	json_decref(selection->whole);
	json_decref(selection->left_out);
	free(selection->positions);
	*selection = (struct selection){ 0 };
}
