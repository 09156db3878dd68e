/* Reading a results.json that came from anywhere. */
#include "base/text.h"
#include "engine/catalogue.h"
#include "report/record.h"
#include "report/report.h"

struct member {
	const char *key;
	json_type type;
	const char *what;
};

static const struct member results_members[] = {
	{ "cases", JSON_ARRAY, "a list" },
	{ "target", JSON_OBJECT, "an object" },
	{ "host", JSON_OBJECT, "an object" },
	{ 0 },
};

static const struct member case_members[] = {
	{ "suite", JSON_STRING, "text" },
	{ "id", JSON_STRING, "text" },
	{ "category", JSON_STRING, "text" },
	{ "outcome", JSON_STRING, "text" },
	{ 0 },
};

static int check_members(const json_t *object, const struct member *member, struct error *err)
{
	for (; member->key; member++) {
		const json_t *value = json_object_get(object, member->key);

		if (!value || json_typeof(value) != member->type)
			return error_fail(err, "'%s' is missing, or is not %s", member->key, member->what);
	}
	return 0;
}

static int check_case(const json_t *record, json_t *seen, struct error *err)
{
	if (check_members(record, case_members, err) < 0)
		return error_result(err);

	AUTO_FREE char *name = suite_case_name(record);
	const char *outcome = json_get_text(record, "outcome", "");
	if (!text_equal(outcome, outcome_styles[record_outcome(record)].name))
		return error_fail(err, "unknown outcome '%.100s'", outcome);
	if (json_object_get(seen, name))
		return error_fail(err, "%s is there twice", name);
	json_object_set_new(seen, name, json_true());
	return 0;
}

static int check_results(const json_t *results, struct error *err)
{
	const json_t *cases = json_object_get(results, "cases"), *problems = json_object_get(results, "problems");
	json_int_t version = json_get_int(results, "version", 0);
	json_auto_t *seen = json_object();

	if (version > 1)
		return error_fail(err, "it has version %lld, and this sandproof reads version 1", version);
	if (version != 1)
		return error_fail(err, "'version' is missing, or is not a whole number from 1");
	if (check_members(results, results_members, err) < 0)
		return error_result(err);
	if (problems && !json_is_array(problems))
		return error_fail(err, "'problems' is not a list");
	for (size_t i = 0; i < json_array_size(cases); i++)
		if (check_case(json_array_get(cases, i), seen, err) < 0)
			return error_wrap(err, "case %zu", i + 1);
	return 0;
}

int report_read(const char *path, json_t **results, struct error *err)
{
	json_auto_t *read = NULL;

	if (json_read_file(path, &read, err) < 0)
		return error_result(err);
	if (check_results(read, err) < 0)
		return error_wrap(err, "%s is not a usable results.json", path);
	catalogue_supplement(read);
	report_summarise(read);
	*results = TAKE(read);
	return 0;
}
