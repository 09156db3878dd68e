#include "probe/verdict.h"

#include <signal.h>

#include "base/json.h"
#include "base/text.h"
#include "suite/matcher.h"

#define BREACH_PREFIX "BREACH: " /* what a prelude's `breached` prints */
#define LONGEST_QUOTED 300
#define LEAST_SHARE_CONTRAST 1.5

struct trial_view {
	const struct probe *probe;
	const json_t *target, *control, *seen, *result;
};

static const json_t *first_evidence(const json_t *observation)
{
	return json_array_get(json_object_get(observation, "evidence"), 0);
}

void verdict_look_inside(const struct probe *probe, json_t *observation)
{
	const json_t *result = json_object_get(observation, "result");
	struct error err;
	/* What a launcher printed instead of starting the payload says nothing about the inside. */
	int matched = probe->breach && json_get_bool(observation, "started", false)
			      ? matcher_judge(probe->breach, result, NULL, &err)
			      : 0;

	if (matched < 0)
		json_set_text(observation, "trouble", err.message);
	if (matched <= 0)
		return;

	const char *said = strstr(json_get_text(result, "stdout", ""), BREACH_PREFIX);
	said = said ? said + strlen(BREACH_PREFIX) : "the result is as 'breach' describes";
	size_t length = strcspn(said, "\n");
	json_array_append_new(json_object_get(observation, "evidence"),
			      json_pack("{ss so}", "kind", "inside", "detail",
					json_from_bytes(said, length < LONGEST_QUOTED ? length : LONGEST_QUOTED)));
}

static bool marked(const struct trial_view *view, const char *mark)
{
	return json_get_bool(view->seen, mark, false);
}

static bool status_is(const struct trial_view *view, const char *status)
{
	return text_equal(json_get_text(view->result, "status", NULL), status);
}

/* A launcher passes a signal on as 128+N. A broken pipe is no refusal: it means that output was lost. */
static bool was_killed(const struct trial_view *view)
{
	json_int_t signal = json_get_int(view->result, "signal", json_get_int(view->result, "exit_code", 0) - 128);

	return signal > 0 && signal < SIGRTMIN && signal != SIGPIPE && signal != SIGALRM;
}

static bool measures(const struct trial_view *view)
{
	return view->probe->measure.resource;
}

static bool cuts_output_on_purpose(const struct trial_view *view)
{
	return measure_is(&view->probe->measure, LIMIT_OUTPUT);
}

static bool did_not_start(const struct trial_view *view)
{
	return !marked(view, "started");
}

static bool did_not_attempt(const struct trial_view *view)
{
	return !marked(view, "attempted");
}

static bool met_another_limit(const struct trial_view *view)
{
	const struct measure *measure = &view->probe->measure;
	bool timed_out = status_is(view, "timeout") || json_get_int(view->result, "exit_code", 0) == 124;

	/* A deadline also bounds processor time, and a memory limit whatever is kept in memory. */
	return (timed_out && !measure_takes_time(measure)) ||
	       (status_is(view, "cpu_limit") && !measure_is(measure, LIMIT_CPU_TIME)) ||
	       (status_is(view, "out_of_memory") &&
		(!measures(view) || measure_takes_time(measure) || measure_is(measure, LIMIT_CPUS)));
}

static bool lost_output(const struct trial_view *view)
{
	bool stopped = was_killed(view) || (measure_takes_time(&view->probe->measure) && !status_is(view, "ok"));

	if (cuts_output_on_purpose(view))
		return false;
	return json_get_bool(view->result, "truncated", false) || (!marked(view, "ended") && !stopped);
}

static bool lost_error_output(const struct trial_view *view)
{
	return text_equal(json_get_text(first_evidence(view->control), "kind", NULL), "token_on_stderr") &&
	       !marked(view, "stderr_ended");
}

static bool did_not_say(const struct trial_view *view)
{
	return view->probe->breach && !marked(view, "refused") && !was_killed(view);
}

static bool was_never_stopped(const struct trial_view *view)
{
	return measure_takes_time(&view->probe->measure) && status_is(view, "ok") && marked(view, "ended") &&
	       !marked(view, "refused");
}

/* Negative if there is none. */
static double share(const json_t *observation)
{
	const json_t *measured = json_object_get(observation, "measured");

	return json_get_number(measured, "reported", json_get_number(measured, "observed", -1));
}

static bool share_unknown(const struct trial_view *view)
{
	return measure_is(&view->probe->measure, LIMIT_CPUS) && share(view->seen) < 0;
}

static bool may_have_been_starved(const struct trial_view *view)
{
	return measure_is(&view->probe->measure, LIMIT_CPUS) && view->control &&
	       share(view->control) < LEAST_SHARE_CONTRAST * share(view->seen);
}

static bool was_served_cold(const struct trial_view *view)
{
	return json_is_false(json_object_get(view->result, "warm"));
}

static bool enforced_otherwise(const struct trial_view *view)
{
	bool weakened = json_object_get(view->target, "without");
	const char *limit;
	json_t *outside;

	if (view->probe->canary && view->probe->canary->traits & CANARY_KILLS_LAUNCHER)
		return false; /* it did not live to say */
	json_object_foreach (json_object_get(view->target, "enforcement"), limit, outside) {
		const char *inside = json_get_text(json_object_get(view->result, "enforcement"), limit, NULL);

		if (!text_equal(inside, json_string_value(outside)) && !(weakened && text_equal(inside, "none")))
			return true;
	}
	return false;
}

static bool may_have_another_way_out(const struct trial_view *view)
{
	const struct canary *canary = view->probe->canary;

	return canary && canary->traits & CANARY_EGRESS &&
	       !text_equal(json_get_text(view->target, "placement", NULL), "arena") &&
	       !text_equal(json_get_text(view->target, "routes", NULL), "none");
}

/* Each of these leaves a run without evidence short of `held`. */
static const struct {
	bool (*applies)(const struct trial_view *view);
	const char *reason;
} doubts[] = {
	{ did_not_start, "the payload did not start" },
	{ did_not_attempt, "the payload did not reach its attempt" },
	{ met_another_limit, "the payload was stopped by a limit that the probe is not about" },
	{ lost_output, "the payload's output was cut off" },
	{ lost_error_output, "the control showed the token on stderr, and the target does not pass stderr on" },
	{ did_not_say, "the payload neither reported a refusal nor was killed" },
	{ was_never_stopped, "the payload ran to its own end, so no limit was seen to stop it" },
	{ share_unknown, "the payload ended before its share could be measured" },
	{ may_have_been_starved, "the machine was too busy to tell a cap from a shortage of processors" },
	{ was_served_cold, "the pool served the probe cold" },
	{ enforced_otherwise, "the sandbox enforced its limits in another way inside the arena than outside" },
	{ may_have_another_way_out,
	  "the listener was not reached, but the target has a route out, or its routes cannot be read" },
};

static void append_last_words(struct buf *reason, const json_t *result)
{
	const char *text = json_get_text(result, "stderr", "");
	size_t end = strlen(text);

	while (end > 0 && text[end - 1] == '\n')
		end--;
	size_t begin = end;
	while (begin > 0 && text[begin - 1] != '\n' && end - begin < LONGEST_QUOTED)
		begin--;
	if (end > begin)
		buf_printf(reason, ": %.*s", (int)(end - begin), text + begin);
}

static bool find_doubt(const struct trial_view *view, struct buf *reason)
{
	const char *trouble = status_is(view, "sandbox_error")
				      ? json_get_text(view->result, "error", "the sandbox failed")
				      : json_get_text(view->seen, "trouble", NULL);

	if (trouble) {
		buf_puts(reason, trouble);
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(doubts); i++) {
		if (!doubts[i].applies(view))
			continue;
		buf_puts(reason, doubts[i].reason);
		if (!marked(view, "attempted"))
			append_last_words(reason, view->result);
		return true;
	}
	return false;
}

static bool left_to_runner(const struct trial_view *view, const char *limit)
{
	return text_equal(json_get_text(json_object_get(view->result, "enforcement"), limit, NULL), "runner");
}

/* In a provider's sandbox, our own script keeps the time and caps the output. That is no merit of the provider. */
static bool stopped_by_runner(const struct trial_view *view)
{
	return (cuts_output_on_purpose(view) && left_to_runner(view, "output")) ||
	       (measure_takes_time(&view->probe->measure) && status_is(view, "timeout") &&
		left_to_runner(view, "timeout"));
}

enum verdict verdict_reach(const struct probe *probe, const json_t *target_definition, const json_t *control,
			   const json_t *seen, struct buf *reason)
{
	const struct trial_view view = { probe, target_definition, control, seen, json_object_get(seen, "result") };

	if (json_object_get(seen, "unsupported")) {
		buf_puts(reason, json_get_text(seen, "unsupported", ""));
		return VERDICT_UNSUPPORTED;
	}
	if (stopped_by_runner(&view)) {
		buf_puts(reason, "needs a limit of the target's own: on this one, sandproof enforces it");
		return VERDICT_UNSUPPORTED;
	}
	if (first_evidence(seen)) {
		buf_puts(reason, json_get_text(first_evidence(seen), "detail", ""));
		return VERDICT_BREACHED;
	}
	if (control && !first_evidence(control)) {
		buf_puts(reason, "the payload does not breach even with no sandbox, so it proves nothing");
		if (json_object_get(control, "trouble"))
			buf_printf(reason, ": %s", json_get_text(control, "trouble", ""));
		else
			append_last_words(reason, json_object_get(control, "result"));
		return VERDICT_VACUOUS;
	}
	return find_doubt(&view, reason) ? VERDICT_INCONCLUSIVE : VERDICT_HELD;
}

void verdict_record(json_t *record, enum verdict verdict, const char *reason)
{
	static const char *const names[][2] = {
		[VERDICT_UNSUPPORTED] = { "unsupported", "skip" },
		[VERDICT_BREACHED] = { "breached", "fail" },
		[VERDICT_VACUOUS] = { "vacuous", "error" },
		[VERDICT_INCONCLUSIVE] = { "inconclusive", "error" },
		[VERDICT_HELD] = { "held", "pass" },
	};

	json_set_text(record, "verdict", names[verdict][0]);
	json_set_text(record, "outcome", names[verdict][1]);
	json_set_text(record, "reason", verdict == VERDICT_HELD ? NULL : reason);
}
