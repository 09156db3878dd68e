#include "probe/experiment.h"

#include <math.h>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"

#define KEPT_OUTPUT 16384
#define SHARE_TRIES 3 /* on a busy machine even an unconfined process can get a small share for a while */
#define LONGEST_IDLE_SECONDS 10

static int observe(const struct trial_request *request, struct observation *seen, struct error *err)
{
	observation_free(seen);
	if (arena_try(request, seen, err) < 0)
		return error_wrap(err, "the %s could not be set up", request->on_host ? "decoys" : "arena");
	return 0;
}

static bool measures_share(const struct trial_request *request)
{
	return measure_is(&request->probe->measure, LIMIT_CPUS);
}

/* Whether the runner itself does something at the payload's attempt, and so must know whether to wait for one. */
static bool acts_on_attempt(const struct probe *probe)
{
	return measure_takes_time(&probe->measure) || measure_is(&probe->measure, LIMIT_CPUS) ||
	       (probe->decoy && (probe->decoy->on_attempt || probe->decoy->traits & DECOY_CONCURRENT_RUN));
}

/*
 * It stands where the target will, if there is a decoy to reach there. Otherwise it is safer in an arena. Its marks
 * tell whether the payload calls `attempt`; where it was run on the wrong assumption, and that matters, it runs again.
 */
static int run_control(struct trial_request *request, struct observation *control, struct error *err)
{
	struct trial_request bare = *request;

	bare.control = true;
	bare.on_host = request->on_host && !probe_goes_anywhere(request->probe);
	if (observe(&bare, control, err) < 0)
		return error_result(err);
	request->awaits_attempt = control->marks.seen & (MARK_ATTEMPT | MARK_ATTEMPT_OF_FIRST);
	if (bare.awaits_attempt == request->awaits_attempt || !acts_on_attempt(request->probe))
		return 0;
	bare.awaits_attempt = request->awaits_attempt;
	return observe(&bare, control, err);
}

/* Named after all that a control depends on. One on the real host is planted where its target says, so it has none. */
static char *shared_control_path(const struct trial_request *request, const char *folder)
{
	json_auto_t *promises = promises_to_json(&request->target->definition.promises);
	const struct decoy *decoy = request->probe->decoy;
	bool meets_promises = !target_can(request->target, CAN_SUPERVISE) ||
			      (decoy && decoy->traits & (DECOY_IN_WORKSPACE | DECOY_HAS_HOSTS));
	json_auto_t *facts = json_pack("[O O? bb]", request->probe->input, meets_promises ? promises : NULL,
				       request->workspace, target_has_user_caller(request->target));
	AUTO_BUF struct buf text = { 0 };
	char hash[SHA256_HEX_SIZE];

	/* A share of the processor is compared with what the machine gave at that very time. */
	if (!folder || (request->on_host && !probe_goes_anywhere(request->probe)) || measures_share(request))
		return NULL;
	json_append(&text, facts, false);
	buf_append(&text, &request->job->limits, sizeof request->job->limits);
	sha256_hex(text.data, text.length, hash);
	return xasprintf("%s/%s", folder, hash);
}

/* Only a control that breached is kept for the other targets, so one that met an accident is tried again. */
static int find_control(struct trial_request *request, const char *folder, struct observation *control,
			struct error *err)
{
	AUTO_FREE char *path = shared_control_path(request, folder);
	json_auto_t *packed = NULL;
	struct error absent;

	if (path && json_read_file(path, &packed, &absent) == 0) {
		if (observation_unpack(packed, control, err) < 0)
			return error_result(err);
		request->awaits_attempt = control->marks.seen & (MARK_ATTEMPT | MARK_ATTEMPT_OF_FIRST);
		return 0;
	}
	if (run_control(request, control, err) < 0)
		return error_result(err);
	packed = observation_pack(control);
	return path && control->evidence_count > 0 ? json_write_file(path, packed, err) : 0;
}

/* A control that fails for a user may be a faulty payload too. One that root gets through is not. */
static int ask_root(struct trial_request request, const struct observation *control, struct verdict_target *target,
		    struct error *err)
{
	AUTO_OBSERVATION struct observation as_root = { 0 };

	request.as_root = true;
	if (target_has_user_caller(request.target) && control->evidence_count == 0 &&
	    run_control(&request, &as_root, err) < 0)
		return error_result(err);
	target->beyond_caller = as_root.evidence_count > 0;
	return 0;
}

/* The same payload under the same limits, but its prelude only waits, for longer than the real one lived. */
static int run_idle(struct trial_request request, double lived_ms, struct observation *idle, struct error *err)
{
	struct probe waiting = *request.probe;

	waiting.decoy = NULL;
	waiting.breach = NULL;
	waiting.measure = (struct measure){ 0 };
	request.probe = &waiting;
	request.idle_seconds = fmin(1.5 * fmax(lived_ms, 20) / 1e3, LONGEST_IDLE_SECONDS);
	return observe(&request, idle, err);
}

static void describe_target(const struct target *target, struct verdict_target *known)
{
	const struct target_definition *definition = &target->definition;

	for (int signal = 1; sigabbrev_np(signal); signal++) {
		AUTO_FREE char *name = xasprintf("SIG%s", sigabbrev_np(signal));

		if (strv_contains(&definition->refuses_by, name))
			known->refuses_by |= SIGNAL_BIT(signal);
	}
	observation_list_enforcement(definition->enforcement, &known->enforcement);
	known->weakened = definition->without.count > 0;
	known->has_route_out = target->placement != PLACEMENT_ARENA && !text_equal(definition->routes, "none");
}

/* Runs the target once, with whatever other run its verdict needs. Returns the verdict. */
static int try_target(struct trial_request *request, const struct verdict_target *target, struct observation *control,
		      struct observation *seen, struct buf *reason, struct error *err)
{
	AUTO_OBSERVATION struct observation idle = { 0 };
	struct verdict_basis basis = { request->probe, target, control->result ? control : NULL, seen };

	if (observe(request, seen, err) < 0)
		return error_result(err);
	if (verdict_needs_idle_run(&basis)) {
		if (run_idle(*request, seen->run_ms, &idle, err) < 0)
			return error_result(err);
		basis.idle = &idle;
	}
	enum verdict verdict = verdict_reach(&basis, reason);

	/* A small share shows a cap only if the machine had more to give, both before and after. */
	if (verdict != VERDICT_HELD || !basis.control || !measures_share(request))
		return (int)verdict;
	return run_control(request, control, err) < 0 ? error_result(err) : (int)verdict_reach(&basis, reason);
}

/* The worst repetition stands. */
static int repeat(struct trial_request *request, const struct verdict_target *target, long times,
		  struct experiment *experiment, struct error *err)
{
	experiment->verdict = VERDICT_HELD;
	for (experiment->repetitions = 0; experiment->repetitions < times && experiment->verdict > VERDICT_BREACHED;) {
		AUTO_OBSERVATION struct observation seen = { 0 };
		AUTO_BUF struct buf reason = { 0 };
		int verdict = try_target(request, target, &experiment->control, &seen, &reason, err);

		if (verdict < 0)
			return verdict;
		if (experiment->repetitions++ > 0 && verdict >= (int)experiment->verdict)
			continue;
		observation_free(&experiment->seen);
		buf_free(&experiment->reason);
		experiment->verdict = verdict;
		experiment->seen = TAKE_VALUE(seen, (struct observation){ 0 });
		experiment->reason = TAKE_VALUE(reason, (struct buf){ 0 });
	}
	return 0;
}

int experiment_run(const struct trial_request *request, const struct experiment_plan *plan,
		   struct experiment *experiment, struct error *err)
{
	struct trial_request own = *request;
	struct verdict_target target = { 0 };
	int r = 0;

	describe_target(request->target, &target);
	own.awaits_attempt = request->probe->may_mark_attempt;
	for (int tries = measures_share(request) ? SHARE_TRIES : 1; r == 0 && tries > 0; tries--) {
		if ((!plan->skip_control && (find_control(&own, plan->control_folder, &experiment->control, err) < 0 ||
					     ask_root(own, &experiment->control, &target, err) < 0)) ||
		    repeat(&own, &target, plan->times, experiment, err) < 0)
			r = error_result(err);
		if (experiment->verdict != VERDICT_VACUOUS && experiment->verdict != VERDICT_INCONCLUSIVE)
			break;
	}
	strv_free(&target.enforcement);
	return r;
}

static void shorten(json_t *result, const char *stream, const char *exact)
{
	const json_t *text = json_object_get(result, stream);

	if (json_string_length(text) <= KEPT_OUTPUT)
		return;
	json_object_set_new(result, stream, json_from_bytes(json_string_value(text), KEPT_OUTPUT));
	json_object_del(result, exact);
}

static void describe_run(const struct observation *seen, const struct probe *probe, json_t *side)
{
	json_t *result = json_copy(seen->result);

	shorten(result, "stdout", "stdout_base64");
	shorten(result, "stderr", "stderr_base64");
	json_object_set_new(side, "result", result);
	json_object_set_new(side, "evidence", observation_describe_evidence(seen));
	if (probe->measure.resource)
		json_object_set_new(side, "measured",
				    measure_describe(&probe->measure, observation_reported(seen), seen->measured));
	if (seen->allowed_calls.count > 0)
		json_object_set_new(side, "syscalls",
				    json_pack("{so so}", "allowed", json_from_strv(&seen->allowed_calls), "dangerous",
					      json_from_strv(&seen->dangerous_calls)));
}

void experiment_describe(const struct experiment *experiment, const struct probe *probe, json_t *record)
{
	const struct observation *seen = &experiment->seen;

	if (experiment->control.result) {
		json_t *control = json_pack("{sb}", "breached", experiment->control.evidence_count > 0);

		describe_run(&experiment->control, probe, control);
		json_object_set_new(record, "control", control);
	}
	describe_run(seen, probe, record);
	if (experiment->verdict == VERDICT_BREACHED)
		json_object_set_new(record, "reached", observation_describe_reached(seen));
}

void experiment_free(struct experiment *experiment)
{
	buf_free(&experiment->reason);
	observation_free(&experiment->control);
	observation_free(&experiment->seen);
}
