#include "base/json.h"
#include "engine/action.h"

static int check(const json_t *input, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;

	return job_from_json(&job, input, err);
}

static int perform(const struct action_context *context, const json_t *definition, json_t *record, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	struct exec_io io = EXEC_IO_INIT;

	if (job_from_json(&job, json_object_get(definition, "input"), err) < 0)
		return error_result(err);
	io.input = job.input.data;
	io.input_length = job.input.length;
	io.cancel_fd = context->cancel_fd;
	target_run(context->target, &job, &io, &result, err);
	json_object_set_new(record, "result", exec_result_to_json(&result));
	return 0;
}

const struct action action_exec = {
	.schema = { "exec", job_fields, exec_result_fields, .check = check },
	.component = "sandbox",
	.any_target = true,
	.perform = perform,
};
