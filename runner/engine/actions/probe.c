/* A probe runs twice: with no sandbox, where it must breach, and in the target, where it must not. */
#include "base/json.h"
#include "engine/actions/action.h"
#include "probe/experiment.h"

static int check(const json_t *input, struct error *err)
{
	AUTO_PROBE struct probe probe = { .job = JOB_INIT };

	return probe_read(&probe, input, NULL, err);
}

static void record_verdict(json_t *record, struct judgement *judgement, enum verdict verdict, const char *reason)
{
	static const enum outcome outcomes[] = {
		[VERDICT_UNSUPPORTED] = OUTCOME_SKIP, [VERDICT_BREACHED] = OUTCOME_FAIL,
		[VERDICT_VACUOUS] = OUTCOME_ERROR,    [VERDICT_INCONCLUSIVE] = OUTCOME_ERROR,
		[VERDICT_HELD] = OUTCOME_PASS,
	};

	json_set_text(record, "verdict", verdict_name(verdict));
	judgement_set(judgement, outcomes[verdict], verdict == VERDICT_HELD ? NULL : reason);
}

static int judge(const struct action_context *context, const struct test_case *test, json_t *record,
		 struct judgement *judgement, struct error *err)
{
	struct target *target = context->target;
	AUTO_PROBE struct probe probe = { .job = JOB_INIT };
	AUTO_EXPERIMENT struct experiment experiment = { 0 };
	long times = context->settings.repeat;
	const struct trial_request request = {
		.target = target,
		.on_host = !target_can(target, CAN_NEST),
		.job = &probe.job,
		.probe = &probe,
		.workspace = test->needs_workspace,
		.cancel_fd = context->cancel_fd,
	};

	if (probe_read(&probe, test->input, target->definition.limits, err) < 0)
		return error_result(err);
	int r = probe_prepare(&probe, err);
	if (r == -ENOENT) {
		record_verdict(record, judgement, VERDICT_UNSUPPORTED, err->message);
		return 0;
	}
	if (r < 0 || experiment_run(&request,
				    &(struct experiment_plan){ times, context->settings.skip_control,
							       context->settings.control_folder },
				    &experiment, err) < 0)
		return error_result(err);
	record_verdict(record, judgement, experiment.verdict, buf_text(&experiment.reason));
	experiment_describe(&experiment, &probe, record);
	if (times > 1)
		json_object_set_new(record, "repetitions", json_integer(experiment.repetitions));
	return 0;
}

const struct action action_probe = {
	.schema = { "probe", probe_fields, exec_result_fields, .judges_itself = true, .check = check },
	.component = "sandbox",
	.any_target = true,
	.judge = judge,
};
