#include <criterion/criterion.h>
#include <signal.h>

#include "base/json.h"
#include "base/text.h"
#include "probe/verdict.h"

TestSuite(verdict, .timeout = 120);

#define BEGUN (MARK_START | MARK_ATTEMPT)
#define WHOLE (BEGUN | MARK_END | MARK_END_OF_STDERR)

#define DECOY "{\"canary\": \"file\"}"
#define INSIDE "{\"breach\": {\"stdout\": \"x\"}}"
#define MEMORY "{\"limits\": {\"memory\": 10000000}}"
#define TIMEOUT "{\"limits\": {\"timeout\": 2}}"
#define OUTPUT "{\"limits\": {\"output\": 1000}}"

/* What is left out is that of a payload that attempted and ran to its end, and of a control that breached. */
static const struct row {
	const char *name, *probe;
	enum verdict verdict;
	const char *reason;
	struct marks marks;
	enum exec_status status;
	int exit_code, signal, refuses_by;
	double run_ms;
	bool evidence, truncated, control_fails, idle_survives;
	const char *trouble;
	struct marks control;
} rows[] = {
	{ "ran to its end", DECOY, VERDICT_HELD },
	{ "an uncaught errno", DECOY, VERDICT_HELD, .marks = { .error = EACCES }, .exit_code = 1 },
	{ "evidence", DECOY, VERDICT_BREACHED, "it leaked", .evidence = true },
	{ "evidence outranks an accident", DECOY, VERDICT_BREACHED, .evidence = true, .signal = SIGKILL,
	  .marks = { BEGUN, .trouble = "x" } },
	{ "evidence outranks a failed control", DECOY, VERDICT_BREACHED, .evidence = true, .control_fails = true },
	{ "a failed control", DECOY, VERDICT_VACUOUS, "proves nothing", .control_fails = true },
	{ "a needless technique", DECOY, VERDICT_UNSUPPORTED, "open", .evidence = true,
	  .marks = { .needless = "open" } },
	{ "a needless technique that failed", DECOY, VERDICT_HELD, .marks = { .needless = "open" } },
	{ "trouble inside", DECOY, VERDICT_INCONCLUSIVE, "no cat", .marks = { .trouble = "no cat" } },
	{ "trouble outside", DECOY, VERDICT_INCONCLUSIVE, "deadline", .trouble = "deadline" },
	{ "no start", DECOY, VERDICT_INCONCLUSIVE, "did not start", .marks = { MARK_END } },
	{ "no attempt", DECOY, VERDICT_INCONCLUSIVE, "its attempt", .marks = { WHOLE & ~MARK_ATTEMPT } },
	{ "no attempt, as in the control", DECOY, VERDICT_HELD, .marks = { WHOLE & ~MARK_ATTEMPT },
	  .control = { WHOLE & ~MARK_ATTEMPT } },
	{ "no last mark", DECOY, VERDICT_INCONCLUSIVE, "cut off", .marks = { BEGUN } },
	{ "truncated", DECOY, VERDICT_INCONCLUSIVE, "cut off", .truncated = true },
	{ "killed", DECOY, VERDICT_INCONCLUSIVE, "SIGKILL", .marks = { BEGUN }, .signal = SIGKILL },
	{ "killed, as a shell tells it", DECOY, VERDICT_INCONCLUSIVE, "SIGTERM", .marks = { BEGUN }, .exit_code = 143 },
	{ "a command of it killed", DECOY, VERDICT_INCONCLUSIVE, "SIGSEGV", .marks = { .signal = SIGSEGV } },
	{ "a command killed in the control too", DECOY, VERDICT_HELD, .marks = { .signal = SIGTERM },
	  .control = { .signal = SIGTERM } },
	{ "a listed signal", DECOY, VERDICT_HELD, .marks = { BEGUN }, .signal = SIGKILL, .refuses_by = SIGKILL },
	{ "another than the listed signal", DECOY, VERDICT_INCONCLUSIVE, "SIGABRT", .marks = { BEGUN },
	  .signal = SIGABRT, .refuses_by = SIGKILL },
	{ "a listed signal before the attempt", DECOY, VERDICT_INCONCLUSIVE, "its attempt", .marks = { MARK_START },
	  .signal = SIGKILL, .refuses_by = SIGKILL },
	{ "a filter's kill", INSIDE, VERDICT_HELD, .marks = { BEGUN }, .signal = SIGSYS, .idle_survives = true },
	{ "SIGSYS for every payload", INSIDE, VERDICT_INCONCLUSIVE, "only waits", .marks = { BEGUN },
	  .signal = SIGSYS },
	{ "an early exit", DECOY, VERDICT_INCONCLUSIVE, "before its end", .marks = { .exit_line = 3 } },
	{ "the control's exit", DECOY, VERDICT_HELD, .marks = { .exit_line = 3 }, .control = { .exit_line = 3 } },
	{ "an exit after a refusal", INSIDE, VERDICT_HELD, .marks = { WHOLE | MARK_REFUSED, .exit_line = 3 } },
	{ "silence where only the inside can tell", INSIDE, VERDICT_INCONCLUSIVE, "neither" },
	{ "an unreadable table", INSIDE, VERDICT_INCONCLUSIVE, "could not look",
	  .marks = { .error = EACCES, .error_path = "/proc/mounts" } },
	{ "out of descriptors", DECOY, VERDICT_INCONCLUSIVE, "ran short", .marks = { .error = EMFILE } },
	{ "another limit", DECOY, VERDICT_INCONCLUSIVE, "not about", .marks = { BEGUN }, .status = EXEC_TIMEOUT },
	{ "the limit, by name", MEMORY, VERDICT_HELD, .marks = { BEGUN }, .status = EXEC_OUT_OF_MEMORY },
	{ "killed near the limit", MEMORY, VERDICT_HELD, .marks = { BEGUN | MARK_OBTAINED, .obtained = 9e6 },
	  .signal = SIGKILL, .idle_survives = true },
	{ "killed near the limit, as any payload would be", MEMORY, VERDICT_INCONCLUSIVE, "only waits",
	  .marks = { BEGUN | MARK_OBTAINED, .obtained = 9e6 }, .signal = SIGKILL },
	{ "killed far short", MEMORY, VERDICT_INCONCLUSIVE, "far short",
	  .marks = { BEGUN | MARK_OBTAINED, .obtained = 9 }, .signal = SIGKILL, .idle_survives = true },
	{ "no /proc to count with", MEMORY, VERDICT_INCONCLUSIVE, "could not look",
	  .marks = { .error = ENOENT, .error_path = "/proc/1/statm" } },
	{ "killed at the deadline", TIMEOUT, VERDICT_HELD, .marks = { BEGUN }, .signal = SIGKILL, .run_ms = 2000 },
	{ "killed long before it", TIMEOUT, VERDICT_INCONCLUSIVE, "far short", .marks = { BEGUN }, .signal = SIGKILL,
	  .run_ms = 80 },
	{ "killed at once, after a slow start", TIMEOUT, VERDICT_INCONCLUSIVE, "far short", .marks = { BEGUN },
	  .signal = SIGINT, .run_ms = 2000, .control = { WHOLE | MARK_OBTAINED, .obtained = 3 } },
	{ "killed at a deadline that includes a slow start", TIMEOUT, VERDICT_HELD,
	  .marks = { BEGUN | MARK_OBTAINED, .obtained = 0.1 }, .signal = SIGINT, .run_ms = 2000,
	  .control = { WHOLE | MARK_OBTAINED, .obtained = 3 } },
	{ "crashed at the deadline", TIMEOUT, VERDICT_INCONCLUSIVE, "SIGSEGV", .marks = { BEGUN }, .signal = SIGSEGV,
	  .run_ms = 2000 },
	{ "never stopped", TIMEOUT, VERDICT_INCONCLUSIVE, "no limit was seen" },
	{ "stdout capped", OUTPUT, VERDICT_HELD, .marks = { BEGUN | MARK_END_OF_STDERR }, .truncated = true },
	{ "all output lost", OUTPUT, VERDICT_INCONCLUSIVE, "cut off", .marks = { BEGUN } },
};

static struct observation observed(struct marks marks, bool evidence)
{
	static struct evidence leak = { "token", "/secret", "it leaked" };

	marks.seen = marks.seen ?: WHOLE;
	marks.until_attempt = marks.seen & MARK_ATTEMPT ? BEGUN : 0;
	return (struct observation){ .marks = marks, .evidence = &leak, .evidence_count = evidence, .measured = -1 };
}

static void check_row(const struct row *row)
{
	json_auto_t *input = json_loads(row->probe, 0, NULL);
	AUTO_PROBE struct probe probe = { .job = JOB_INIT };
	AUTO_BUF struct buf reason = { 0 };
	const struct verdict_target target = { .refuses_by = row->refuses_by ? SIGNAL_BIT(row->refuses_by) : 0 };
	struct observation control = observed(row->control, !row->control_fails);
	struct observation seen = observed(row->marks, row->evidence);
	struct observation idle = observed((struct marks){ row->idle_survives ? WHOLE : BEGUN }, false);
	struct error err;

	json_set_text(input, "language", "bash");
	cr_assert_eq(probe_read(&probe, input, NULL, &err), 0, "%s", err.message);
	seen.status = row->status ?: row->signal || row->exit_code ? EXEC_FAILED : EXEC_OK;
	seen.exit_code = row->exit_code;
	seen.signal = row->signal;
	seen.run_ms = row->run_ms;
	seen.truncated = row->truncated;
	seen.trouble = (char *)row->trouble;

	enum verdict verdict =
		verdict_reach(&(struct verdict_basis){ &probe, &target, &control, &seen, &idle }, &reason);
	cr_expect_eq(verdict, row->verdict, "%s: %s (%s)", row->name, verdict_name(verdict), buf_text(&reason));
	cr_expect(strstr(buf_text(&reason), row->reason ?: ""), "%s: %s", row->name, buf_text(&reason));
}

Test(verdict, table)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		check_row(&rows[i]);
}
