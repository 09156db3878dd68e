#include "engine/judge.h"

#include <math.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "config/matcher.h"
#include "config/reader.h"
#include "engine/clip.h"
#include "engine/host.h"
#include "suite/absence.h"

#define LONGEST_QUOTED 120

static bool is_probe(const json_t *definition)
{
	return text_equal(json_get_text(definition, "action", NULL), "probe");
}

static void settle(json_t *record, const char *outcome, const char *reason)
{
	json_set_text(record, "outcome", outcome);
	json_set_text(record, "reason", reason);
}

static bool has_passed(const json_t *record)
{
	return text_equal(json_get_text(record, "outcome", NULL), "pass");
}

static json_t *unjudged(const json_t *definition, const char *outcome, const char *verdict, const char *reason)
{
	json_t *record = json_object();

	settle(record, outcome, reason);
	if (is_probe(definition))
		json_set_text(record, "verdict", verdict);
	return record;
}

json_t *judge_error(const json_t *definition, const char *reason)
{
	return unjudged(definition, "error", "inconclusive", reason);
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

static void settle_as_failed(json_t *record, json_t *mismatches)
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
	settle(record, "fail", buf_text(&reason));
	json_object_set(record, "mismatches", mismatches);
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

static void check_expectation(const json_t *expect, json_t *record)
{
	const json_t *result = json_object_get(record, "result"), *fault = find_within(result, is_fault);
	json_auto_t *mismatches = json_array();
	struct error err;
	int holds = matcher_judge(expect, result, mismatches, &err);

	if (fault && !(holds == 1 && matcher_mentions(expect, "sandbox_error")))
		settle(record, "error", json_get_text(fault, "error", "the sandbox failed"));
	else if (holds < 0)
		settle(record, "error", err.message);
	else if (!holds)
		settle_as_failed(record, mismatches);
	else if (overlooks_truncation(expect, result))
		settle(record, "error",
		       "the output was cut off, so 'not' proves nothing; raise limits.output, or expect truncated: true");
	else
		settle(record, "pass", NULL);
}

/* A crash may be the very refusal that the case is about, so that is only a warning. A limit never is. */
static void doubt_absence(const json_t *unfinished, bool strict, json_t *record)
{
	const char *status = json_get_text(unfinished, "status", "");
	AUTO_FREE char *doubt = xasprintf("the program ended with the status '%s', and the case only expects something "
					  "to be absent, so it may prove nothing; expect a status or some output too",
					  status);

	if (strict || !text_equal(status, "failed"))
		settle(record, "error", doubt);
	else
		json_set_text(record, "warning", doubt);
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

static json_t *judge_once(const struct action_context *context, const struct action *action, const json_t *definition)
{
	const json_t *expect = json_object_get(definition, "expect");
	json_t *record = json_object();
	double before_ms = clock_processor_ms();
	struct error err;

	if (action->perform(context, definition, record, &err) < 0) {
		json_object_update_new(record, judge_error(definition, err.message));
		return record;
	}
	if (fields_find(action->schema.result, "processor_ms"))
		note_processor_time(context, json_object_get(record, "result"), clock_processor_ms() - before_ms);

	bool is_open = !json_object_get(record, "outcome");
	if (json_is_object(expect) && json_object_get(record, "result") && (is_open || has_passed(record)))
		check_expectation(expect, record);
	else if (is_open)
		settle(record, "error", "the action gave nothing to judge");

	const json_t *unfinished =
		is_open && has_passed(record) ? absence_find_unproven(expect, json_object_get(record, "result")) : NULL;
	if (unfinished)
		doubt_absence(unfinished, json_get_bool(context->settings, "strict", false), record);
	return record;
}

static json_t *judge_repeatedly(const struct action_context *context, const struct action *action,
				const json_t *definition)
{
	/* A probe repeats itself, so as to run its control only once. */
	json_int_t times = is_probe(definition) ? 1 : json_get_int(context->settings, "repeat", 1), done = 1;
	json_t *record = judge_once(context, action, definition);

	for (; done < times && has_passed(record); done++) {
		if (poll(&(struct pollfd){ .fd = context->cancel_fd, .events = POLLIN }, 1, 0) > 0)
			break;
		json_decref(record);
		record = judge_once(context, action, definition);
	}
	if (times > 1)
		json_object_set_new(record, "repetitions", json_integer(done));
	clip_record(record);
	return record;
}

json_t *judge_case(const struct action_context *context, const json_t *definition)
{
	const struct action *action = action_named(json_get_text(definition, "action", NULL));

	if (!action)
		return judge_error(definition, "this sandproof does not have the case's action");

	AUTO_FREE char *unmet = host_unmet_requirement(context, definition);
	json_t *record = unmet ? unjudged(definition, "skip", "unsupported", unmet)
			       : judge_repeatedly(context, action, definition);
	if (json_get_bool(context->settings, "strict", false) &&
	    text_equal(json_get_text(record, "outcome", NULL), "skip"))
		json_set_text(record, "outcome", "error");
	return record;
}
