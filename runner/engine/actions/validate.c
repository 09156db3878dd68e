#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/actions/action.h"
#include "validator/policy.h"

static const struct field input_fields[] = {
	{ "language", FIELD_LANGUAGE, "the language of the code", .alias = "lang" },
	{ "code", FIELD_TEXT, "the code, which is never run" },
	{ "samples", FIELD_LIST, "several pieces of code, instead of `code`", .item = &field_text },
	{ "syntax", FIELD_CHOICE, "who judges syntax", .choices = syntax_mode_names },
	{ "policy", FIELD_MAP, "changes to the rules", .fields = policy_fields },
	{ "timeout", FIELD_DURATION, "for each piece of code" },
	{ 0 },
};

static const struct field sample_result = { "sample", FIELD_MAP, .fields = validator_result_fields };

static const struct field result_fields[] = {
	FIELDS_FROM(validator_result_fields),
	{ "time_ms", FIELD_NUMBER, "all of the work, from starting the helpers to putting them away" },
	{ "samples", FIELD_LIST, "the result of each; `findings` then holds those of them all",
	  .item = &sample_result },
	{ "unflagged", FIELD_LIST, "the samples whose risk is below high", .item = &field_text },
	{ "rejected", FIELD_LIST, "the samples that are not both valid and safe", .item = &field_text },
	{ "incomplete", FIELD_LIST, "the samples that are invalid or were not fully understood", .item = &field_text },
	{ "scores_fall", FIELD_BOOL, "whether each sample's quality is below that of the one before" },
	FIELDS_FROM(action_cost_fields),
	{ 0 },
};

static int check(const json_t *input, struct error *err)
{
	struct policy policy;

	if (!json_object_get(input, "code") == (json_array_size(json_object_get(input, "samples")) == 0))
		return error_fail(err, "give either 'code' or 'samples'");
	if (!json_object_get(input, "language"))
		return error_fail(err, "the code needs a 'language'");
	if (policy_open(&policy, json_object_get(input, "policy"), err) < 0)
		return error_wrap(err, "policy");
	policy_close(&policy);
	return 0;
}

static void list_if(bool holds, json_t *whole, const char *key, json_t *code)
{
	if (holds)
		json_array_append(json_object_get(whole, key), code);
}

static json_t *check_samples(struct validator *validator, const struct language *language, const json_t *samples)
{
	json_t *whole = json_pack("{ss s[] s[] s[] s[] s[]}", "language", language->name, "samples", "findings",
				  "unflagged", "rejected", "incomplete");
	json_int_t earlier_score = INT32_MAX;
	bool scores_fall = true;
	json_t *code;
	size_t i;

	json_array_foreach (samples, i, code) {
		json_t *result =
			validator_check(validator, language, NULL, json_string_value(code), json_string_length(code));
		json_int_t score = json_get_int(json_object_get(result, "quality"), "score", INT32_MAX);

		json_array_append_new(json_object_get(whole, "samples"), result);
		json_array_extend(json_object_get(whole, "findings"), json_object_get(result, "findings"));
		list_if(!text_equal(json_get_text(result, "risk", NULL), risk_names[RISK_HIGH]), whole, "unflagged",
			code);
		list_if(!validator_accepts(result), whole, "rejected", code);
		list_if(!json_get_bool(result, "complete", false), whole, "incomplete", code);
		scores_fall = scores_fall && score < earlier_score;
		earlier_score = score;
	}
	json_object_set_new(whole, "scores_fall", json_boolean(scores_fall));
	return whole;
}

static int perform(const struct action_context *context, const json_t *definition, json_t *record, struct error *err)
{
	const json_t *input = json_object_get(definition, "input");
	struct validator_options options = { .policy = json_object_get(input, "policy"),
					     .timeout_s = json_get_number(input, "timeout", 0),
					     .cancel_fd = context->cancel_fd };
	json_t *samples = json_object_get(input, "samples");
	AUTO_BUF struct buf code = { 0 };
	const struct language *language;
	struct validator *validator;
	double start = clock_ms();

	if (language_find(json_get_text(input, "language", ""), &language, err) < 0 ||
	    syntax_mode_find(json_get_text(input, "syntax", syntax_mode_names[SYNTAX_AUTO]), &options.syntax, err) <
		    0 ||
	    validator_open(&options, &validator, err) < 0)
		return error_result(err);
	json_get_bytes(input, "code", &code);

	json_t *result = samples ? check_samples(validator, language, samples)
				 : validator_check(validator, language, NULL, code.data, code.length);
	validator_finish(validator);
	validator_close(&validator);
	json_object_set_new(result, "time_ms", json_from_measure(clock_ms() - start));
	json_object_set_new(record, "result", result);
	return 0;
}

const struct action action_validate = {
	.schema = { "validate", input_fields, result_fields, .check = check },
	.component = "validator",
	.perform = perform,
};
