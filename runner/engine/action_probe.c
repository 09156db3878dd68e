/* A probe runs twice: with no sandbox, where it must breach, and in the target, where it must not. */
#include "base/json.h"
#include "engine/action.h"
#include "probe/arena.h"
#include "probe/verdict.h"

#define KEPT_OUTPUT 16384
#define SHARE_TRIES 3 /* on a busy machine even an unconfined process can get a small share for a while */

static int check(const json_t *input, struct error *err)
{
	AUTO_PROBE struct probe probe = { .job = JOB_INIT };

	return probe_read(&probe, input, NULL, err);
}

static bool has_evidence(const json_t *observation)
{
	return json_array_size(json_object_get(observation, "evidence")) > 0;
}

static void shorten(json_t *result, const char *stream, const char *exact)
{
	const json_t *text = json_object_get(result, stream);

	if (json_string_length(text) <= KEPT_OUTPUT)
		return;
	json_object_set_new(result, stream, json_from_bytes(json_string_value(text), KEPT_OUTPUT));
	json_object_del(result, exact);
}

static void copy_observation(json_t *side, json_t *observation)
{
	static const char *const kept[] = { "result", "evidence", "measured", "syscalls" };

	shorten(json_object_get(observation, "result"), "stdout", "stdout_base64");
	shorten(json_object_get(observation, "result"), "stderr", "stderr_base64");
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		if (json_object_get(observation, kept[i]))
			json_object_set(side, kept[i], json_object_get(observation, kept[i]));
}

static int observe(const struct trial_request *request, json_t **observation, struct error *err)
{
	json_decref(TAKE(*observation));
	if (arena_try(request, observation, err) < 0)
		return error_wrap(err, "the %s could not be set up", request->on_host ? "decoys" : "arena");
	verdict_look_inside(request->probe, *observation);
	return 0;
}

static bool measures_share(const struct trial_request *request)
{
	return measure_is(&request->probe->measure, LIMIT_CPUS);
}

/* It stands where the target will, if there is a decoy to reach there. Otherwise it is safer in an arena. */
static int run_control(struct trial_request request, json_t *record, json_t **control, struct error *err)
{
	request.control = true;
	request.on_host = request.on_host && !probe_goes_anywhere(request.probe);
	if (observe(&request, control, err) < 0)
		return error_result(err);

	json_t *shown = json_pack("{sb}", "breached", has_evidence(*control));
	copy_observation(shown, *control);
	json_object_set_new(record, "control", shown);
	return 0;
}

/* A small share shows a cap only if the machine had more to give, both before and after. Returns the verdict. */
static int judge(const struct trial_request *request, json_t **control, const json_t *seen, json_t *record,
		 struct buf *reason, struct error *err)
{
	const json_t *target = request->target->definition;
	enum verdict verdict = verdict_reach(request->probe, target, *control, seen, reason);

	if (verdict != VERDICT_HELD || !*control || !measures_share(request))
		return (int)verdict;
	if (run_control(*request, record, control, err) < 0)
		return error_result(err);
	return (int)verdict_reach(request->probe, target, *control, seen, reason);
}

/* The worst repetition stands. Returns its verdict. */
static int run_target(const struct trial_request *request, json_t **control, json_int_t times, json_t *record,
		      struct error *err)
{
	enum verdict worst = VERDICT_HELD;
	json_int_t done = 0;

	for (; done < times && worst > VERDICT_BREACHED; done++) {
		AUTO_BUF struct buf reason = { 0 };
		json_auto_t *seen = NULL;

		if (observe(request, &seen, err) < 0)
			return error_result(err);
		int verdict = judge(request, control, seen, record, &reason, err);
		if (verdict < 0)
			return verdict;
		if (done > 0 && verdict >= (int)worst)
			continue;
		worst = verdict;
		verdict_record(record, verdict, buf_text(&reason));
		copy_observation(record, seen);
	}
	if (times > 1)
		json_object_set_new(record, "repetitions", json_integer(done));
	return (int)worst;
}

static int perform(const struct action_context *context, const json_t *definition, json_t *record, struct error *err)
{
	struct target *target = context->target;
	AUTO_PROBE struct probe probe = { .job = JOB_INIT };
	json_auto_t *control = NULL;
	const struct trial_request request = {
		.target = target,
		.on_host = !target_can(target, CAN_NEST),
		.job = &probe.job,
		.probe = &probe,
		.workspace = json_has_text(json_object_get(definition, "requires"), "workspace"),
		.cancel_fd = context->cancel_fd,
	};

	if (probe_read(&probe, json_object_get(definition, "input"), json_object_get(target->definition, "limits"),
		       err) < 0)
		return error_result(err);
	int r = probe_prepare(&probe, err);
	if (r == -ENOENT) {
		verdict_record(record, VERDICT_UNSUPPORTED, err->message);
		return 0;
	}
	for (int tries = measures_share(&request) ? SHARE_TRIES : 1; r >= 0 && tries > 0; tries--) {
		if (!json_get_bool(context->settings, "skip_control", false) &&
		    run_control(request, record, &control, err) < 0)
			return error_result(err);
		r = run_target(&request, &control, json_get_int(context->settings, "repeat", 1), record, err);
		if (r != VERDICT_VACUOUS && r != VERDICT_INCONCLUSIVE)
			break;
	}
	return r < 0 ? r : 0;
}

const struct action action_probe = {
	.schema = { "probe", probe_fields, exec_result_fields, .judges_itself = true, .check = check },
	.component = "sandbox",
	.any_target = true,
	.perform = perform,
};
