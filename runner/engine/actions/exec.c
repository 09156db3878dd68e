/* The `exec` action: runs a job on the target, in an arena unless that is our own sandbox or a service. */
#include "base/json.h"
#include "engine/actions/action.h"
#include "host/footprint.h"
#include "probe/arena.h"
#include "target/program.h"

#define LARGEST_REPEATED_INPUT (64 << 20)

/* What a case has beyond its job. */
struct exec_input {
	long stdin_repeat;
	const char *decoy, *at;
};

static const struct field input_fields[] = {
	FIELDS_FROM(job_fields),
	{ "stdin_repeat", FIELD_INT, "how many times `stdin` is sent, for a large input",
	  INTO(exec_input, stdin_repeat) },
	{ "canary", FIELD_TEXT, "decoys to work with: internet, repository or new_repository",
	  INTO(exec_input, decoy) },
	{ "at", FIELD_TEXT, "where they go", INTO(exec_input, at) },
	{ 0 },
};

static const struct field result_fields[] = {
	FIELDS_FROM(program_result_fields),
	{ "workspace", FIELD_LIST, "the new names in the shared folder, if the case requires one",
	  .item = &field_text },
	{ "reached", FIELD_LIST, "the decoys that it reached, if the case has a 'canary'", .item = &field_text },
	{ "left_behind", FIELD_LIST, "what outlived the run, if the case expects this", .item = &field_text },
	FIELDS_FROM(action_cost_fields),
	{ 0 },
};

static int read_input(const json_t *normal, struct exec_input *input, struct job *job, struct error *err)
{
	*input = (struct exec_input){ .stdin_repeat = 1 };
	members_read(input_fields, normal, input);
	if (job_from_json(job, normal, err) < 0)
		return error_result(err);

	double times = (double)input->stdin_repeat;
	if (times < 1 || (times > 1 && times * (double)(job->input.length ?: 1) > LARGEST_REPEATED_INPUT))
		return error_fail(err, "'stdin_repeat' must be 1 or more, and make at most 64 MiB");
	return 0;
}

static void repeat_input(struct job *job, long times)
{
	AUTO_BUF struct buf once = TAKE_VALUE(job->input, (struct buf){ 0 });

	while (times-- > 0)
		buf_append(&job->input, buf_text(&once), once.length);
}

static int find_decoy(const struct exec_input *input, const struct decoy **exec_decoy, struct error *err)
{
	const char *name = input->decoy, *at = input->at;

	if (name && decoy_find(name, exec_decoy, err) < 0)
		return error_result(err);
	if (name && !((*exec_decoy)->traits & DECOY_FOR_EXEC))
		return error_fail(err, "the decoy '%s' is only for a probe", name);
	if (at && !(name && (*exec_decoy)->check_place))
		return error_fail(err, "'at' does not apply to %s", name ? "this decoy" : "a case without a 'canary'");
	return at ? (*exec_decoy)->check_place(at, err) : 0;
}

static int check(const json_t *normal, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;
	const struct decoy *exec_decoy;
	struct exec_input input;

	return read_input(normal, &input, &job, err) < 0 ? error_result(err) : find_decoy(&input, &exec_decoy, err);
}

static json_t *run_directly(const struct trial_request *request, const struct job *job)
{
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	const struct exec_io io = { job->input.data, job->input.length, -1, -1, -1, request->cancel_fd };
	struct error recorded;

	target_run(request->target, job, &io, &result, &recorded);
	return exec_result_to_json(&result);
}

static int run_as_trial(struct trial_request request, const struct job *job, json_t **result, struct error *err)
{
	AUTO_OBSERVATION struct observation seen = { 0 };

	request.job = job;
	if (arena_try(&request, &seen, err) < 0)
		return error_result(err);
	if (seen.trouble || seen.unsupported)
		return error_fail(err, "%s", seen.trouble ?: seen.unsupported);
	*result = json_incref(seen.result);
	if (request.exec_decoy)
		json_object_set_new(*result, "reached", observation_describe_reached(&seen));
	if (request.workspace)
		json_object_set_new(*result, "workspace", json_from_strv(&seen.workspace));
	return 0;
}

/* The build is the case's code too, so it gets a trial of its own. */
static int build_as_trial(void *context, const struct job *job, struct exec_result *result, struct error *err)
{
	struct trial_request request = *(const struct trial_request *)context;
	json_auto_t *shown = NULL;

	request.workspace = false;
	request.exec_decoy = NULL;
	if (run_as_trial(request, job, &shown, err) < 0)
		return error_result(err);
	exec_result_from_json(result, shown);
	return result->status == EXEC_SANDBOX_ERROR ? error_fail(err, "%s", result->error ?: "the build did not start")
						    : 0;
}

static int run_job(struct trial_request *request, bool directly, const struct job *job, json_t **result,
		   struct error *err)
{
	const struct builder builder = { request->cancel_fd, directly ? NULL : build_as_trial, request };
	AUTO_PROGRAM struct program program = { 0 };

	if (program_prepare(&program, request->target, job, &builder, err) < 0)
		return error_result(err);
	if (program.failure)
		*result = exec_result_to_json(&(struct exec_result)EXEC_RESULT_INIT);
	else if (directly)
		*result = run_directly(request, program_job(&program, NULL));
	else if (run_as_trial(*request, program_job(&program, NULL), result, err) < 0)
		return error_result(err);
	program_describe(&program, *result);
	return 0;
}

static int perform(const struct action_context *context, const struct test_case *test, json_t *record,
		   struct error *err)
{
	struct target *target = context->target;
	AUTO_JOB struct job job = JOB_INIT;
	struct exec_input input;
	struct trial_request request = {
		.target = target,
		.on_host = !target_can(target, CAN_NEST),
		.workspace = test->needs_workspace,
		.cancel_fd = context->cancel_fd,
	};
	/* Only our own sandbox, whole, is trusted with a case on the real machine. */
	bool trusted =
		target_can(target, CAN_SUPERVISE) && !target->definition.without.count && !context->settings.confine;
	bool audited = json_object_get(test->expect, "left_behind");
	AUTO_STRV struct strv before = { 0 };
	json_t *result = NULL;

	if (read_input(test->input, &input, &job, err) < 0 || find_decoy(&input, &request.exec_decoy, err) < 0)
		return error_result(err);
	request.at = input.at;
	repeat_input(&job, input.stdin_repeat);
	if (audited)
		footprint_list(&before);
	if (run_job(&request, !request.workspace && !request.exec_decoy && (trusted || !target_can(target, CAN_LAUNCH)),
		    &job, &result, err) < 0)
		return error_result(err);
	if (audited)
		json_object_set_new(result, "left_behind", footprint_since(&before));
	json_object_set_new(record, "result", result);
	return 0;
}

const struct action action_exec = {
	.schema = { "exec", input_fields, result_fields, .check = check },
	.component = "sandbox",
	.any_target = true,
	.perform = perform,
};
