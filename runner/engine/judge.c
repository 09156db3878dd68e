#include "engine/judge.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/matcher.h"
#include "config/reader.h"
#include "engine/cases/requirements.h"
#include "engine/cases/test_case.h"
#include "engine/clip.h"
#include "probe/verdict.h"
#include "suite/absence.h"

#define LONGEST_QUOTED 120

static json_t *unjudged(const struct test_case *test, struct judgement *judgement, enum outcome outcome,
			const char *reason)
{
	json_t *record = json_object();

	judgement_set(judgement, outcome, reason);
	if (test->is_probe)
		json_set_text(record, "verdict",
			      verdict_name(outcome == OUTCOME_SKIP ? VERDICT_UNSUPPORTED : VERDICT_INCONCLUSIVE));
	return record;
}

json_t *judge_error(const json_t *definition, const char *reason)
{
	const struct test_case test = test_case_read(definition);
	AUTO_JUDGEMENT struct judgement judgement = JUDGEMENT_INIT;
	json_t *record = unjudged(&test, &judgement, OUTCOME_ERROR, reason);

	judgement_record(&judgement, record);
	return record;
}

static void append_briefly(struct buf *out, const json_t *value)
{
	size_t start = out->length;

	json_append(out, value, false);
	if (out->length - start <= LONGEST_QUOTED)
		return;
	buf_truncate(out, start + clip_whole_characters(out->data + start, LONGEST_QUOTED));
	buf_puts(out, "...");
}

static void fail_on_mismatches(const json_t *mismatches, struct judgement *judgement)
{
	const json_t *first = json_array_get(mismatches, 0);
	const char *path = json_get_text(first, "path", "");
	AUTO_BUF struct buf reason = { 0 };

	buf_printf(&reason, "%s: expected ", *path ? path : "the result");
	append_briefly(&reason, json_object_get(first, "expected"));
	buf_puts(&reason, ", got ");
	append_briefly(&reason, json_object_get(first, "actual"));
	if (json_array_size(mismatches) > 1)
		buf_printf(&reason, " (and %zu more)", json_array_size(mismatches) - 1);
	judgement_set(judgement, OUTCOME_FAIL, buf_text(&reason));
}

static bool is_fault(const json_t *object)
{
	return text_equal(json_get_text(object, "status", NULL), "sandbox_error");
}

static bool is_truncated(const json_t *object)
{
	return json_get_bool(object, "truncated", false);
}

/* A task or a batch holds exec results within its own. */
static const json_t *find_within(const json_t *value, bool (*wanted)(const json_t *))
{
	const json_t *found = wanted(value) ? value : NULL;
	const char *key;
	json_t *member;

	json_object_foreach ((json_t *)value, key, member)
		found = found ?: find_within(member, wanted);
	for (size_t i = 0; !found && i < json_array_size(value); i++)
		found = find_within(json_array_get(value, i), wanted);
	return found;
}

/* Whether the case looks for an absence in output of which a part was dropped unseen. */
static bool overlooks_truncation(const json_t *expect, const json_t *result)
{
	return matcher_mentions(expect, "not") && !matcher_mentions(expect, "truncated") &&
	       (matcher_mentions(expect, "stdout") || matcher_mentions(expect, "stderr")) &&
	       find_within(result, is_truncated);
}

static void check_expectation(const json_t *expect, const json_t *result, json_t *record, struct judgement *judgement)
{
	const json_t *fault = find_within(result, is_fault);
	json_auto_t *mismatches = json_array();
	struct error err;
	int holds = matcher_judge(expect, result, mismatches, &err);

	/* A sandbox that did not start prints no secret either, so its fault must not satisfy a `not`. */
	if (fault && !(holds == 1 && matcher_mentions(expect, "sandbox_error")))
		judgement_set(judgement, OUTCOME_ERROR, json_get_text(fault, "error", "the sandbox failed"));
	else if (holds < 0)
		judgement_set(judgement, OUTCOME_ERROR, err.message);
	else if (!holds)
		fail_on_mismatches(mismatches, judgement);
	else if (overlooks_truncation(expect, result))
		judgement_set(
			judgement, OUTCOME_ERROR,
			"the output was cut off, so 'not' proves nothing; raise limits.output, or expect truncated: true");
	if (judgement->outcome == OUTCOME_FAIL)
		json_object_set(record, "mismatches", mismatches);
}

/* A crash may be the very refusal that the case is about, so that is only a warning. A limit never is. */
static void doubt_absence(const json_t *unfinished, bool strict, struct judgement *judgement)
{
	const char *status = json_get_text(unfinished, "status", "");
	AUTO_FREE char *doubt = xasprintf("the program ended with the status '%s', and the case only expects something "
					  "to be absent, so it may prove nothing; expect a status or some output too",
					  status);

	if (strict || exec_status_named(status) != EXEC_FAILED)
		judgement_set(judgement, OUTCOME_ERROR, doubt);
	else
		judgement->warning = TAKE(doubt);
}

/*
 * A pool's sandbox is not our child, so its program's share comes from the result. The work of a daemon or a provider
 * cannot be seen at all. There the elapsed time stands in, or the budget could never be missed.
 */
static void note_processor_time(const struct action_context *context, json_t *result, double own_ms)
{
	const json_t *time = json_object_get(result, "time");
	double reported_ms = json_get_number(time, "cpu_ms", -1);

	if (json_object_get(time, "cpu_ms") && reported_ms < 0 && context->target->placement != PLACEMENT_ARENA)
		reported_ms = json_get_number(time, "total_ms", 0);
	json_object_set_new(result, "processor_ms", json_from_measure(fmax(own_ms, reported_ms)));
}

static json_t *judge_once(const struct action_context *context, const struct test_case *test,
			  struct judgement *judgement)
{
	const struct action *action = test->action;
	json_t *record = json_object();
	double before_ms = clock_processor_ms();
	struct error err;

	judgement_free(judgement);
	if ((action->judge ? action->judge(context, test, record, judgement, &err)
			   : action->perform(context, test, record, &err)) < 0) {
		json_object_update_new(record, unjudged(test, judgement, OUTCOME_ERROR, err.message));
		return record;
	}

	json_t *result = json_object_get(record, "result");
	if (fields_find(action->schema.result, "processor_ms"))
		note_processor_time(context, result, clock_processor_ms() - before_ms);
	if (!action->judge && test->expect && result)
		judgement_set(judgement, OUTCOME_PASS, NULL);
	else if (!action->judge)
		judgement_set(judgement, OUTCOME_ERROR, "the action gave nothing to judge");
	if (judgement->outcome == OUTCOME_PASS && test->expect)
		check_expectation(test->expect, result, record, judgement);

	/* A probe that held has shown that it got as far as its attempt. */
	const json_t *unfinished = judgement->outcome == OUTCOME_PASS && !test->is_probe
					   ? absence_find_unproven(test->expect, result)
					   : NULL;
	if (unfinished)
		doubt_absence(unfinished, context->settings.strict, judgement);
	return record;
}

static json_t *judge_repeatedly(const struct action_context *context, const struct test_case *test,
				struct judgement *judgement)
{
	/* A probe repeats itself, so as to run its control only once. */
	long times = test->is_probe ? 1 : context->settings.repeat, done = 1;
	json_t *record = judge_once(context, test, judgement);

	for (; done < times && judgement->outcome == OUTCOME_PASS; done++) {
		if (fd_readable(context->cancel_fd, 0))
			break;
		json_decref(record);
		record = judge_once(context, test, judgement);
	}
	if (times > 1)
		json_object_set_new(record, "repetitions", json_integer(done));
	return record;
}

json_t *judge_case(const struct action_context *context, const json_t *definition)
{
	const struct test_case test = test_case_read(definition);
	AUTO_JUDGEMENT struct judgement judgement = JUDGEMENT_INIT;

	if (!test.action)
		return judge_error(definition, "this sandproof does not have the case's action");

	AUTO_FREE char *unmet = requirement_find_unmet(context, &test);
	json_t *record =
		unmet ? unjudged(&test, &judgement, OUTCOME_SKIP, unmet) : judge_repeatedly(context, &test, &judgement);
	if (context->settings.strict && judgement.outcome == OUTCOME_SKIP)
		judgement.outcome = OUTCOME_ERROR;
	judgement_record(&judgement, record);
	clip_record(record);
	return record;
}
