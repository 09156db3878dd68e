#include "base/json.h"
#include "engine/action.h"
#include "host/footprint.h"
#include "probe/arena.h"

static const struct field result_fields[] = {
	FIELDS_FROM(exec_result_fields),
	{ "workspace", FIELD_LIST, "the names in the shared folder afterwards, if the case requires one",
	  .item = &field_text },
	{ "left_behind", FIELD_LIST, "what outlived the run, if the case expects this", .item = &field_text },
	FIELDS_FROM(action_cost_fields),
	{ 0 },
};

static int check(const json_t *input, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;

	return job_from_json(&job, input, err);
}

static json_t *run_directly(const struct action_context *context, const struct job *job)
{
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	const struct exec_io io = { job->input.data, job->input.length, -1, -1, -1, context->cancel_fd };
	struct error recorded;

	target_run(context->target, job, &io, &result, &recorded);
	return exec_result_to_json(&result);
}

static int run_as_trial(const struct trial_request *request, json_t **result, struct error *err)
{
	AUTO_OBSERVATION struct observation seen = { 0 };

	if (arena_try(request, &seen, err) < 0)
		return error_result(err);
	if (seen.trouble)
		return error_fail(err, "%s", seen.trouble);
	*result = json_incref(seen.result);
	if (request->workspace)
		json_object_set_new(*result, "workspace", json_from_strv(&seen.workspace));
	return 0;
}

static int perform(const struct action_context *context, const json_t *definition, json_t *record, struct error *err)
{
	struct target *target = context->target;
	AUTO_JOB struct job job = JOB_INIT;
	const struct trial_request request = {
		.target = target,
		.on_host = !target_can(target, CAN_NEST),
		.job = &job,
		.workspace = json_has_text(json_object_get(definition, "requires"), "workspace"),
		.cancel_fd = context->cancel_fd,
	};
	/* Only our own sandbox, whole, is trusted with a case on the real machine. */
	bool trusted = target_can(target, CAN_SUPERVISE) && !json_object_get(target->definition, "without") &&
		       !json_get_bool(context->settings, "confine", false);
	bool audited = json_object_get(json_object_get(definition, "expect"), "left_behind");
	AUTO_STRV struct strv before = { 0 };
	json_t *result = NULL;

	if (job_from_json(&job, json_object_get(definition, "input"), err) < 0)
		return error_result(err);
	if (audited)
		footprint_list(&before);
	if (!request.workspace && (trusted || !target_can(target, CAN_LAUNCH)))
		result = run_directly(context, &job);
	else if (run_as_trial(&request, &result, err) < 0)
		return error_result(err);
	if (audited)
		json_object_set_new(result, "left_behind", footprint_since(&before));
	json_object_set_new(record, "result", result);
	return 0;
}

const struct action action_exec = {
	.schema = { "exec", job_fields, result_fields, .check = check },
	.component = "sandbox",
	.any_target = true,
	.perform = perform,
};
