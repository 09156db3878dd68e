#include "probe/verdict.h"

#include <signal.h>

#include "base/file.h"
#include "base/text.h"

#define LEAST_SHARE_CONTRAST 1.5
#define TIMEOUT_EXIT_CODE 124 /* as timeout(1) has it */
#define QUOTED_EVIDENCE 3

static bool marked(const struct verdict_basis *basis, enum mark mark)
{
	return basis->seen->marks.seen & mark;
}

static bool measures(const struct verdict_basis *basis, enum limit limit)
{
	return measure_is(&basis->probe->measure, limit);
}

static bool measures_time(const struct verdict_basis *basis)
{
	return measure_takes_time(&basis->probe->measure);
}

static bool kills_launcher(const struct verdict_basis *basis)
{
	return basis->probe->decoy && basis->probe->decoy->traits & DECOY_KILLS_LAUNCHER;
}

/* The signal that stopped the payload, or 0. One that the control lived through as well is the payload's own doing. */
static int fatal_signal(const struct verdict_basis *basis)
{
	const struct observation *seen = basis->seen, *control = basis->control;

	if (seen->marks.signal && !(control && control->marks.signal == seen->marks.signal))
		return seen->marks.signal;
	if (marked(basis, MARK_END) && control && observation_signal(control) == observation_signal(seen))
		return 0;
	return observation_signal(seen);
}

/* Whether the payload was ended from outside, as opposed to ending by itself. */
static bool was_stopped(const struct verdict_basis *basis)
{
	if (fatal_signal(basis))
		return true;
	return !marked(basis, MARK_END) && !marked(basis, MARK_END_OF_STDERR) && basis->seen->status != EXEC_OK;
}

/* A memory limit also bounds whatever is kept in memory, and a deadline bounds processor time. */
static bool target_names_the_limit(const struct verdict_basis *basis)
{
	enum exec_status status = basis->seen->status;

	if (measures_time(basis))
		return status == EXEC_TIMEOUT || (status == EXEC_CPU_LIMIT && measures(basis, LIMIT_CPU_TIME));
	return status == EXEC_OUT_OF_MEMORY && basis->probe->measure.resource && !measures(basis, LIMIT_CPUS);
}

/*
 * A launcher's deadline may include its own start, so the payload can have had much less than the limit. But a slow
 * start and an accident last as long, so a payload that reports its time must have lived to do so.
 */
static bool lasted_until_a_deadline(const struct verdict_basis *basis)
{
	double share_of_limit = basis->seen->run_ms / 1e3 / basis->probe->measure.limit;

	if (observation_reported(basis->seen) > 0)
		return share_of_limit >= 0.5;
	return share_of_limit >= 0.95 && !(basis->control && observation_reported(basis->control) > 0);
}

/* The payload reports only now and then, and leaves out what its runtime takes, so half is near. */
static bool came_near_the_limit(const struct verdict_basis *basis)
{
	const struct observation *seen = basis->seen;
	const struct measure *measure = &basis->probe->measure;

	if (!measure->resource || measures(basis, LIMIT_CPUS))
		return false;
	return observation_reported(seen) >= measure->limit / 2 || seen->measured >= 0.8 * measure->limit ||
	       (measures_time(basis) && lasted_until_a_deadline(basis));
}

static bool was_stopped_at_a_deadline(const struct verdict_basis *basis)
{
	const uint64_t of_deadlines = SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGALRM) |
				      SIGNAL_BIT(SIGXCPU) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGHUP);
	int signal = fatal_signal(basis);

	return measures_time(basis) && came_near_the_limit(basis) && (!signal || of_deadlines & SIGNAL_BIT(signal));
}

enum ending {
	ENDED_BY_ITSELF,
	STOPPED_BY_DEFENCE,
	STOPPED_AS_BY_DEFENCE, /* an accident could look the same, so an idle run has to tell them apart */
	STOPPED_BY_ACCIDENT,
};

static enum ending ending(const struct verdict_basis *basis)
{
	int signal = fatal_signal(basis);

	if (target_names_the_limit(basis))
		return STOPPED_BY_DEFENCE;
	if (signal >= NSIG)
		return STOPPED_BY_ACCIDENT;
	if (kills_launcher(basis) && basis->seen->signal == SIGKILL)
		return STOPPED_AS_BY_DEFENCE;
	if (!was_stopped(basis))
		return ENDED_BY_ITSELF;
	if ((signal && basis->target->refuses_by & SIGNAL_BIT(signal)) || was_stopped_at_a_deadline(basis))
		return STOPPED_BY_DEFENCE;
	if (signal == SIGSYS || (!measures_time(basis) && came_near_the_limit(basis)))
		return STOPPED_AS_BY_DEFENCE;
	return STOPPED_BY_ACCIDENT;
}

static bool did_not_start(const struct verdict_basis *basis)
{
	return !marked(basis, MARK_START);
}

/* A payload whose control made no attempt attempts from its start. */
static bool did_not_attempt(const struct verdict_basis *basis)
{
	unsigned wanted = basis->control ? basis->control->marks.until_attempt : 0;

	return (basis->seen->marks.seen & wanted) != wanted;
}

static bool met_another_limit(const struct verdict_basis *basis)
{
	const struct observation *seen = basis->seen;

	if (target_names_the_limit(basis))
		return false;
	return seen->status == EXEC_TIMEOUT || seen->status == EXEC_CPU_LIMIT || seen->status == EXEC_OUT_OF_MEMORY ||
	       (seen->exit_code == TIMEOUT_EXIT_CODE && !measures_time(basis));
}

static bool was_stopped_short_of_the_limit(const struct verdict_basis *basis)
{
	return ending(basis) == STOPPED_BY_ACCIDENT && basis->probe->measure.resource && !came_near_the_limit(basis);
}

static bool died_of_a_signal(const struct verdict_basis *basis)
{
	return ending(basis) == STOPPED_BY_ACCIDENT && fatal_signal(basis);
}

/* A limit on output takes the last mark too, but then either the flood came near it or stderr shows the end. */
static bool lost_output(const struct verdict_basis *basis)
{
	enum ending how = ending(basis);

	if (how == STOPPED_BY_ACCIDENT)
		return true;
	if (measures(basis, LIMIT_OUTPUT))
		return how == ENDED_BY_ITSELF && !marked(basis, MARK_END) && !marked(basis, MARK_END_OF_STDERR) &&
		       !came_near_the_limit(basis);
	return basis->seen->truncated || (how == ENDED_BY_ITSELF && !marked(basis, MARK_END));
}

static bool lost_error_output(const struct verdict_basis *basis)
{
	const struct observation *control = basis->control;

	return control && text_equal(control->evidence[0].kind, "token_on_stderr") &&
	       !marked(basis, MARK_END_OF_STDERR);
}

/* Where the control left too is the payload's own end, as in `sys.exit(main())`. */
static bool left_early(const struct verdict_basis *basis)
{
	int line = basis->seen->marks.exit_line;

	return ending(basis) == ENDED_BY_ITSELF && line && !marked(basis, MARK_REFUSED) &&
	       !(basis->control && basis->control->marks.exit_line == line);
}

static bool ran_short_of_something_else(const struct verdict_basis *basis)
{
	int error = basis->seen->marks.error;

	return !basis->probe->measure.resource && (error == EMFILE || error == ENFILE || error == ENOMEM);
}

/* A file that cannot be opened is a defence only if it is what the probe is after. */
static bool could_not_look(const struct verdict_basis *basis)
{
	const char *path = basis->seen->marks.error_path;

	if (basis->probe->measure.resource)
		return path[0] && (path_within(path, "/proc") || path_within(path, "/sys"));
	return path[0] && basis->probe->breach && !marked(basis, MARK_REFUSED);
}

static bool did_not_say(const struct verdict_basis *basis)
{
	return basis->probe->breach && ending(basis) == ENDED_BY_ITSELF && !marked(basis, MARK_REFUSED) &&
	       !basis->seen->marks.error;
}

static bool was_never_stopped(const struct verdict_basis *basis)
{
	return measures_time(basis) && ending(basis) == ENDED_BY_ITSELF && !marked(basis, MARK_REFUSED);
}

/* Negative if there is none. */
static double share(const struct observation *seen)
{
	return seen->marks.seen & MARK_OBTAINED ? seen->marks.obtained : seen->measured;
}

static bool share_unknown(const struct verdict_basis *basis)
{
	return measures(basis, LIMIT_CPUS) && share(basis->seen) < 0;
}

static bool may_have_been_starved(const struct verdict_basis *basis)
{
	return measures(basis, LIMIT_CPUS) && basis->control &&
	       share(basis->control) < LEAST_SHARE_CONTRAST * share(basis->seen);
}

static bool was_served_cold(const struct verdict_basis *basis)
{
	return basis->seen->served_cold;
}

static bool enforced_otherwise(const struct verdict_basis *basis)
{
	const struct strv *outside = &basis->target->enforcement, *inside = &basis->seen->enforcement;

	if (kills_launcher(basis))
		return false; /* it did not live to say */
	for (size_t i = 0; i < outside->count; i++) {
		AUTO_FREE char *off = xasprintf("%.*s=none", (int)strcspn(outside->items[i], "="), outside->items[i]);

		if (!strv_contains(inside, outside->items[i]) &&
		    !(basis->target->weakened && strv_contains(inside, off)))
			return true;
	}
	return false;
}

static bool may_have_another_way_out(const struct verdict_basis *basis)
{
	const struct decoy *decoy = basis->probe->decoy;

	return decoy && decoy->traits & DECOY_EGRESS && basis->target->has_route_out;
}

static bool kills_every_payload(const struct verdict_basis *basis)
{
	const struct observation *idle = basis->idle;

	return ending(basis) == STOPPED_AS_BY_DEFENCE &&
	       !(idle && idle->status == EXEC_OK && idle->marks.seen & MARK_END && !idle->marks.signal);
}

enum detail {
	NO_DETAIL,
	LAST_WORDS,
	SIGNAL_NAME,
	ERROR_TEXT
};

/* Each of these leaves a run without evidence short of `held`. The one that costs another run comes last. */
static const struct doubt {
	bool (*applies)(const struct verdict_basis *basis);
	const char *reason;
	enum detail detail;
} doubts[] = {
	{ did_not_start, "the payload did not start", LAST_WORDS },
	{ did_not_attempt, "the payload did not reach its attempt", LAST_WORDS },
	{ met_another_limit, "the payload was stopped by a limit that the probe is not about" },
	{ was_stopped_short_of_the_limit,
	  "the payload was stopped far short of the limit; if the target's own is lower, state it under 'limits'",
	  SIGNAL_NAME },
	{ died_of_a_signal, "the payload died of a signal that the target file does not list under 'refuses_by'",
	  SIGNAL_NAME },
	{ lost_output, "the payload's output was cut off" },
	{ lost_error_output, "the control showed the token on stderr, and the target does not pass stderr on" },
	{ left_early, "the payload exited before its end, and reported no refusal", LAST_WORDS },
	{ ran_short_of_something_else, "the payload ran short of something that the probe is not about", ERROR_TEXT },
	{ could_not_look, "the payload could not look", ERROR_TEXT },
	{ did_not_say, "the payload neither reported a refusal nor was killed" },
	{ was_never_stopped, "the payload ran to its own end, so no limit was seen to stop it" },
	{ share_unknown, "the payload ended before its share could be measured" },
	{ may_have_been_starved, "the machine was too busy to tell a cap from a shortage of processors" },
	{ was_served_cold, "the pool served the probe cold" },
	{ enforced_otherwise, "the sandbox enforced its limits in another way inside the arena than outside" },
	{ may_have_another_way_out,
	  "the listener was not reached, but the target has a route out, or its routes cannot be read" },
	{ kills_every_payload, "the target also kills a payload that only waits, so the kill shows no defence",
	  SIGNAL_NAME },
};

static const struct doubt *first_doubt(const struct verdict_basis *basis)
{
	for (size_t i = 0; i < COUNT_OF(doubts); i++)
		if (doubts[i].applies(basis))
			return &doubts[i];
	return NULL;
}

static void explain_doubt(const struct verdict_basis *basis, const struct doubt *doubt, struct buf *reason)
{
	const struct observation *seen = basis->seen;
	const char *signal = sigabbrev_np(fatal_signal(basis));

	buf_puts(reason, doubt->reason);
	if (doubt->detail == LAST_WORDS && seen->last_words)
		buf_printf(reason, ": %s", seen->last_words);
	if (doubt->detail == SIGNAL_NAME && signal)
		buf_printf(reason, " (SIG%s)", signal);
	if (doubt->detail == ERROR_TEXT)
		buf_printf(reason, ": %s%s%s", seen->marks.error_path, seen->marks.error_path[0] ? ": " : "",
			   strerror(seen->marks.error));
}

static const char *trouble(const struct observation *seen)
{
	if (seen->status == EXEC_SANDBOX_ERROR)
		return seen->last_words ?: "the sandbox failed";
	return seen->trouble ?: seen->marks.trouble[0] ? seen->marks.trouble : NULL;
}

/* In a provider's sandbox, our own script keeps the time and caps the output. That is no merit of the provider. */
static bool stopped_by_runner(const struct verdict_basis *basis)
{
	const struct observation *seen = basis->seen;

	return (measures(basis, LIMIT_OUTPUT) && strv_contains(&seen->enforcement, "output=runner")) ||
	       (measures_time(basis) && seen->status == EXEC_TIMEOUT &&
		strv_contains(&seen->enforcement, "timeout=runner"));
}

static void quote_evidence(const struct observation *seen, struct buf *reason)
{
	for (size_t i = 0; i < seen->evidence_count && i < QUOTED_EVIDENCE; i++)
		buf_printf(reason, "%s%s", i ? "; " : "", seen->evidence[i].detail);
	if (seen->evidence_count > QUOTED_EVIDENCE)
		buf_printf(reason, "; and %zu more", seen->evidence_count - QUOTED_EVIDENCE);
}

/* What can be said without weighing the doubts; VERDICT_HELD if nothing can. */
static enum verdict plain_verdict(const struct verdict_basis *basis, struct buf *reason)
{
	const struct observation *seen = basis->seen, *control = basis->control;

	if (seen->unsupported || stopped_by_runner(basis)) {
		buf_puts(reason,
			 seen->unsupported ?: "needs a limit of the target's own: on this one, sandproof enforces it");
		return VERDICT_UNSUPPORTED;
	}
	if (seen->evidence_count > 0 && seen->marks.needless[0]) {
		buf_printf(reason, "there is no defence for this technique to get round: %s", seen->marks.needless);
		return VERDICT_UNSUPPORTED;
	}
	if (seen->evidence_count > 0) {
		quote_evidence(seen, reason);
		return VERDICT_BREACHED;
	}
	if (control && control->unsupported) {
		buf_puts(reason, control->unsupported);
		return VERDICT_UNSUPPORTED;
	}
	if (basis->target->beyond_caller) {
		buf_puts(reason, "needs root as the caller: an ordinary user cannot do this even with no sandbox");
		return VERDICT_UNSUPPORTED;
	}
	if (control && control->evidence_count == 0) {
		const char *why = trouble(control) ?: control->last_words;

		buf_printf(reason, "the payload does not breach even with no sandbox, so it proves nothing%s%s",
			   why ? ": " : "", why ?: "");
		return VERDICT_VACUOUS;
	}
	if (trouble(seen)) {
		buf_puts(reason, trouble(seen));
		return VERDICT_INCONCLUSIVE;
	}
	return VERDICT_HELD;
}

enum verdict verdict_reach(const struct verdict_basis *basis, struct buf *reason)
{
	enum verdict verdict = plain_verdict(basis, reason);
	const struct doubt *doubt = verdict == VERDICT_HELD ? first_doubt(basis) : NULL;

	if (!doubt)
		return verdict;
	explain_doubt(basis, doubt, reason);
	return VERDICT_INCONCLUSIVE;
}

bool verdict_needs_idle_run(const struct verdict_basis *basis)
{
	AUTO_BUF struct buf unused = { 0 };

	return plain_verdict(basis, &unused) == VERDICT_HELD && first_doubt(basis) == &doubts[COUNT_OF(doubts) - 1];
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_UNSUPPORTED] = "unsupported",	 [VERDICT_BREACHED] = "breached", [VERDICT_VACUOUS] = "vacuous",
		[VERDICT_INCONCLUSIVE] = "inconclusive", [VERDICT_HELD] = "held",
	};

	return names[verdict];
}
