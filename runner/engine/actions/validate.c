/* The `validate` action: gives code to the validator, which never runs it. */
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/actions/action.h"
#include "validator/policy.h"

struct validate_input {
	const char *language, *syntax;
	const json_t *code, *samples, *policy;
	double timeout;
};

static const struct field input_fields[] = {
	{ "language", FIELD_LANGUAGE, "the language of the code", .alias = "lang", INTO(validate_input, language) },
	{ "code", FIELD_TEXT, "the code, which is never run", INTO(validate_input, code) },
	{ "samples", FIELD_LIST, "several pieces of code, instead of `code`", .item = &field_text,
	  INTO(validate_input, samples) },
	{ "syntax", FIELD_CHOICE, "who judges syntax", .choices = syntax_mode_names, INTO(validate_input, syntax) },
	{ "policy", FIELD_MAP, "changes to the rules", .fields = policy_fields, INTO(validate_input, policy) },
	{ "timeout", FIELD_DURATION, "for each piece of code", INTO(validate_input, timeout) },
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

static int check(const json_t *normal, struct error *err)
{
	struct validate_input input = { 0 };
	struct policy policy;

	members_read(input_fields, normal, &input);
	if (!input.code == (json_array_size(input.samples) == 0))
		return error_fail(err, "give either 'code' or 'samples'");
	if (!input.language)
		return error_fail(err, "the code needs a 'language'");
	if (policy_open(&policy, input.policy, err) < 0)
		return error_wrap(err, "policy");
	policy_close(&policy);
	return 0;
}

static json_t *check_samples(struct validator *validator, const struct language *language, const json_t *samples)
{
	json_t *results = json_array(), *findings = json_array();
	json_t *unflagged = json_array(), *rejected = json_array(), *incomplete = json_array();
	json_int_t earlier_score = INT32_MAX;
	bool scores_fall = true;
	json_t *code;
	size_t i;

	json_array_foreach (samples, i, code) {
		json_t *result =
			validator_check(validator, language, NULL, json_string_value(code), json_string_length(code));
		json_int_t score = json_get_int(json_object_get(result, "quality"), "score", INT32_MAX);

		json_array_append_new(results, result);
		json_array_extend(findings, json_object_get(result, "findings"));
		if (!text_equal(json_get_text(result, "risk", NULL), risk_names[RISK_HIGH]))
			json_array_append(unflagged, code);
		if (!validator_accepts(result))
			json_array_append(rejected, code);
		if (!json_get_bool(result, "complete", false))
			json_array_append(incomplete, code);
		scores_fall = scores_fall && score < earlier_score;
		earlier_score = score;
	}
	return json_pack("{ss so so so so so sb}", "language", language->name, "samples", results, "findings", findings,
			 "unflagged", unflagged, "rejected", rejected, "incomplete", incomplete, "scores_fall",
			 scores_fall);
}

static int perform(const struct action_context *context, const struct test_case *test, json_t *record,
		   struct error *err)
{
	struct validate_input input = { .language = "", .syntax = syntax_mode_names[SYNTAX_AUTO] };
	const struct language *language;
	struct validator *validator;
	double start = clock_ms();

	members_read(input_fields, test->input, &input);

	struct validator_options options = { .policy = input.policy,
					     .timeout_s = input.timeout,
					     .cancel_fd = context->cancel_fd };
	if (language_find(input.language, &language, err) < 0 ||
	    syntax_mode_find(input.syntax, &options.syntax, err) < 0 || validator_open(&options, &validator, err) < 0)
		return error_result(err);

	/* Code from a file that is not UTF-8 has its exact bytes beside the text. */
	AUTO_BUF struct buf code = { 0 };
	json_get_bytes(test->input, "code", &code);

	json_t *result = input.samples ? check_samples(validator, language, input.samples)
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
