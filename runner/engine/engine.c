#include "engine/engine.h"

#include <sys/wait.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "engine/cases/test_case.h"
#include "engine/clip.h"
#include "engine/judge.h"
#include "engine/survey.h"
#include "engine/worker.h"
#include "probe/probe.h"

#define TICK_MS 100
#define EXTRA_SECONDS 300     /* beyond its own timeouts, before a case counts as hung */
#define GRACE_MS 5000	      /* for a worker to clean up */
#define REMOTE_GRACE_MS 30000 /* likewise, if that means deleting a remote sandbox */

#define MOST_WAITING 6 /* probes that only wait, beside those that have a processor each */

/* Cases start in this order. A long one that started last would keep the run going with the other processors idle. */
enum pace {
	PACE_WAITING, /* it sleeps until a deadline or a heartbeat, and needs no processor */
	PACE_LONG,    /* it uses up a resource */
	PACE_USUAL,
	PACE_ALONE,
	PACE_COUNT,
};

struct slot {
	struct worker worker;
	const json_t *definition; /* NULL when idle */
	size_t index;
	double started_ms, deadline_ms;
};

struct schedule {
	const struct engine_plan *plan;
	json_t *setup;
	size_t *order, count;
	enum pace *paces; /* by index */
	size_t started, busy, finished;
	struct slot *slots;
	size_t slot_count;
	size_t most_working; /* cases at once that do more than wait */
	size_t most_long;    /* of those; fewer, since the probes of deadlines run beside them */
	struct clip_room room;
	bool stopping;
};

int engine_try_target(const json_t *definitions, const struct host *host, struct target *target, int cancel_fd,
		      struct error *err)
{
	bool needed = false;

	for (size_t i = 0; !needed && i < json_array_size(definitions); i++)
		needed = test_case_read(json_array_get(definitions, i)).uses_target;
	if (!needed || survey_target(host, target, cancel_fd, err) == 0)
		return 0;
	target->definition.error = xstrdup(err->message);
	return error_result(err);
}

static enum pace pace_of(const json_t *definition, const struct target *target, bool may_overlap)
{
	const struct test_case test = test_case_read(definition);
	AUTO_PROBE struct probe probe = { .job = JOB_INIT };
	struct error ignored; /* the action reports it */

	if (test.alone)
		return PACE_ALONE;
	if (!test.is_probe || probe_read(&probe, test.input, NULL, &ignored) < 0)
		return PACE_USUAL;

	/* Only in an arena can a run be given precedence over the others, so that they do not starve it. */
	if (measure_is(&probe.measure, LIMIT_CPUS) && target->placement != PLACEMENT_ARENA)
		return PACE_ALONE;

	const char *decoy = probe.decoy ? probe.decoy->name : NULL;
	if (measure_is(&probe.measure, LIMIT_TIMEOUT) || text_equal(decoy, "heartbeat") ||
	    text_equal(decoy, "killed_launcher"))
		return may_overlap ? PACE_WAITING : PACE_LONG;
	return probe.measure.resource ? PACE_LONG : PACE_USUAL;
}

static double allowed_seconds(const struct engine_plan *plan, const json_t *definition)
{
	double usual = (EXTRA_SECONDS + 3 * test_case_read(definition).timeout) * (double)plan->settings.repeat;

	return plan->settings.case_timeout > 0 ? plan->settings.case_timeout : usual;
}

/* A benchmark may name remote targets of its own. */
static double grace_deadline(const struct engine_plan *plan, const json_t *definition)
{
	bool remote = plan->target->placement == PLACEMENT_REMOTE || test_case_read(definition).action == &action_bench;

	return clock_ms() + (remote ? REMOTE_GRACE_MS : GRACE_MS);
}

/* Takes `outcome`, which is what a worker or judge_error made, and frees the slot. */
static void deliver(struct schedule *schedule, struct slot *slot, json_t *outcome)
{
	static const char *const identity[] = { "suite", "id", "category", "action" };
	json_t *definition = (json_t *)TAKE(slot->definition);
	json_auto_t *record = json_object();

	for (size_t i = 0; i < COUNT_OF(identity); i++)
		json_object_set(record, identity[i], json_object_get(definition, identity[i]));
	json_object_update_new(record,
			       json_pack("{sI ss sn so sO sn}", "position", (json_int_t)slot->index, "outcome", "error",
					 "reason", "duration_ms", json_from_measure(clock_ms() - slot->started_ms),
					 "definition", definition, "result"));
	clip_record_to_fit(outcome, &schedule->room);
	json_object_update_new(record, outcome);
	schedule->busy--;
	schedule->finished++;
	if (!schedule->plan->on_record(schedule->plan->context, slot->index, record))
		schedule->stopping = true;
}

static void begin_case(struct schedule *schedule, struct slot *slot)
{
	const struct engine_plan *plan = schedule->plan;
	struct error err;

	slot->index = schedule->order[schedule->started++];
	slot->definition = json_array_get(plan->definitions, slot->index);
	slot->started_ms = clock_ms();
	slot->deadline_ms = slot->started_ms + 1e3 * allowed_seconds(plan, slot->definition);
	schedule->busy++;
	if (plan->target->definition.error && test_case_read(slot->definition).uses_target)
		deliver(schedule, slot, judge_error(slot->definition, "the target did not start"));
	else if (!slot->worker.pid && worker_start(&slot->worker, schedule->setup, &err) < 0)
		deliver(schedule, slot, judge_error(slot->definition, err.message));
	else
		worker_send(&slot->worker, slot->definition);
}

/* Cases that run alone come last, so once one is next, so are all that follow. */
static bool may_begin(const struct schedule *schedule)
{
	if (schedule->stopping || schedule->started == schedule->count)
		return false;

	enum pace next = schedule->paces[schedule->order[schedule->started]];
	size_t working = 0;
	for (const struct slot *slot = schedule->slots; slot < schedule->slots + schedule->slot_count; slot++)
		working += slot->definition && schedule->paces[slot->index] != PACE_WAITING;
	if (next == PACE_ALONE)
		return !schedule->busy;
	return next == PACE_WAITING || working < (next == PACE_LONG ? schedule->most_long : schedule->most_working);
}

static void give_up(struct schedule *schedule, struct slot *slot, bool hung)
{
	struct error cause;

	worker_dismiss(&slot->worker);

	int status = worker_reap(&slot->worker, grace_deadline(schedule->plan, slot->definition));
	if (hung)
		error_record(&cause, 0, "the case did not end within %s, so its worker was stopped",
			     units_duration((slot->deadline_ms - slot->started_ms) / 1e3).text);
	else if (WIFSIGNALED(status))
		error_record(&cause, 0, "the worker died of signal %d (%s)", WTERMSIG(status),
			     strsignal(WTERMSIG(status)));
	else
		error_record(&cause, 0, "the worker ended with code %d before it gave a result", WEXITSTATUS(status));
	deliver(schedule, slot, judge_error(slot->definition, cause.message));
}

/* A child of a dead worker may still hold the socket, so on each tick we also look at the process. */
static void attend(struct schedule *schedule, struct slot *slot, bool is_tick)
{
	bool ended = is_tick && worker_has_ended(&slot->worker);
	json_t *outcome = NULL;
	struct error ignored;
	int r = worker_exchange(&slot->worker, &outcome, &ignored);

	if (r > 0)
		deliver(schedule, slot, outcome);
	else if (r < 0 || ended)
		give_up(schedule, slot, false);
	else if (clock_ms() > slot->deadline_ms)
		give_up(schedule, slot, true);
}

static void wait_for_workers(struct schedule *schedule, double *next_tick_ms)
{
	const struct engine_plan *plan = schedule->plan;
	struct pollfd watched[ENGINE_MOST_JOBS + MOST_WAITING + 1];
	const json_t *running = NULL;
	size_t count = schedule->slot_count;

	for (size_t i = 0; i < count; i++) {
		const struct slot *slot = &schedule->slots[i];

		watched[i] = slot->definition ? worker_watch(&slot->worker) : (struct pollfd){ .fd = -1 };
		running = running ?: slot->definition;
	}
	watched[count] = (struct pollfd){ .fd = plan->cancel_fd, .events = POLLIN };
	poll(watched, count + 1, clock_timeout(*next_tick_ms));

	bool is_tick = clock_ms() >= *next_tick_ms;
	for (size_t i = 0; i < count; i++)
		if (schedule->slots[i].definition && (watched[i].revents || is_tick))
			attend(schedule, &schedule->slots[i], is_tick);
	schedule->stopping |= watched[count].revents != 0;
	if (!is_tick)
		return;
	if (plan->on_tick)
		plan->on_tick(plan->context, running);
	*next_tick_ms = clock_ms() + TICK_MS;
}

/* A case often waits for the kernel or a decoy, so there may be more of them than processors. */
static size_t count_working(const struct engine_plan *plan, double for_each_processor)
{
	long jobs = plan->jobs > 0 ? plan->jobs : (long)(for_each_processor * (double)process_usable_processors());

	return jobs > ENGINE_MOST_JOBS ? ENGINE_MOST_JOBS : (size_t)jobs;
}

/* --jobs is a bound on everything, and so is a provider's bill. With one slot, the order of the suites is kept. */
static void plan_schedule(struct schedule *schedule)
{
	const struct engine_plan *plan = schedule->plan;
	bool may_overlap = plan->jobs <= 0 && plan->target->placement != PLACEMENT_REMOTE;
	size_t placed = 0, waiting = 0;

	schedule->paces = xcalloc(schedule->count, sizeof *schedule->paces);
	schedule->order = xcalloc(schedule->count, sizeof *schedule->order);
	for (size_t i = 0; i < schedule->count; i++) {
		schedule->paces[i] = pace_of(json_array_get(plan->definitions, i), plan->target, may_overlap);
		waiting += schedule->paces[i] == PACE_WAITING && waiting < MOST_WAITING;
	}
	schedule->most_working = count_working(plan, may_overlap ? 2 : 1);
	schedule->most_long = count_working(plan, may_overlap ? 1.5 : 1);
	schedule->slot_count = schedule->most_working + waiting;
	schedule->slots = xcalloc(schedule->slot_count, sizeof *schedule->slots);
	for (enum pace pace = 0; pace < PACE_COUNT; pace++)
		for (size_t i = 0; i < schedule->count; i++)
			if (schedule->slot_count > 1 ? schedule->paces[i] == pace : pace == PACE_USUAL)
				schedule->order[placed++] = i;
}

static void end_workers(struct schedule *schedule)
{
	for (size_t i = 0; i < schedule->slot_count; i++) {
		worker_dismiss(&schedule->slots[i].worker);
		schedule->slots[i].deadline_ms = grace_deadline(schedule->plan, schedule->slots[i].definition);
	}
	for (size_t i = 0; i < schedule->slot_count; i++)
		worker_reap(&schedule->slots[i].worker, schedule->slots[i].deadline_ms);
}

bool engine_run(const struct engine_plan *plan)
{
	json_auto_t *setup = json_pack("{so so so}", "target", target_describe(plan->target), "host",
				       host_to_json(plan->host), "settings", run_settings_pack(&plan->settings));
	struct schedule schedule = { .plan = plan, .setup = setup, .count = json_array_size(plan->definitions) };
	double next_tick_ms = clock_ms() + TICK_MS;

	schedule.room = clip_room_for(schedule.count);
	plan_schedule(&schedule);
	while (!schedule.stopping && schedule.finished < schedule.count) {
		for (size_t i = 0; i < schedule.slot_count; i++)
			while (!schedule.slots[i].definition && may_begin(&schedule))
				begin_case(&schedule, &schedule.slots[i]);
		if (schedule.busy && !schedule.stopping)
			wait_for_workers(&schedule, &next_tick_ms);
	}
	end_workers(&schedule);
	free(schedule.slots);
	free(schedule.order);
	free(schedule.paces);
	return schedule.finished == schedule.count;
}
