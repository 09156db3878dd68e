#include "engine/mutation.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/cases/test_case.h"
#include "engine/engine.h"
#include "engine/outcome.h"
#include "engine/survey.h"
#include "suite/suite.h"

#define SLOW_MS 500

struct mutation {
	const struct mutation_plan *plan;
	json_t *quick, *slow; /* the probes that hold with every defence on */
	json_t *unsound;      /* the names of those that should hold and do not */
	bool cancelled;
};

struct round {
	const json_t *definitions;
	enum outcome wanted;
	json_t *matching; /* the definitions that had it */
	bool first_only;
};

static json_t *name_of(const json_t *definition)
{
	AUTO_FREE char *name = suite_case_name(definition);

	return json_from_text(name);
}

static bool collect(void *context, size_t index, json_t *record)
{
	struct round *round = context;

	if (record_outcome(record) != round->wanted)
		return true;
	json_array_append(round->matching, json_array_get(round->definitions, index));
	return !round->first_only;
}

static void run(struct mutation *mutation, struct engine_plan *plan, defence_set without)
{
	AUTO_STRV struct strv names = { 0 };
	struct error unexpected;

	defence_set_names(without, &names);
	target_weaken(mutation->plan->target, &names, &unexpected);
	plan->target = mutation->plan->target;
	plan->host = mutation->plan->host;
	plan->jobs = mutation->plan->jobs;
	plan->cancel_fd = mutation->plan->cancel_fd;
	if (!mutation->cancelled && json_array_size(plan->definitions) > 0)
		engine_run(plan);
	mutation->cancelled = fd_readable(plan->cancel_fd, 0);
}

/* The controls breached in the first round, and no defence has a part in them, so they are not run again. */
static json_t *those_that(struct mutation *mutation, const json_t *definitions, defence_set without,
			  enum outcome wanted, bool first_only)
{
	const struct run_settings settings = { .repeat = 1, .skip_control = true };
	struct round round = { definitions, wanted, json_array(), first_only };

	run(mutation,
	    &(struct engine_plan){
		    .definitions = definitions, .settings = settings, .on_record = collect, .context = &round },
	    without);
	return round.matching;
}

static bool sort_probe(void *context, size_t index, json_t *record)
{
	struct mutation *mutation = context;
	json_t *definition = json_array_get(mutation->plan->probes, index);
	enum outcome outcome = record_outcome(record);

	if (outcome == OUTCOME_PASS)
		json_array_append(json_get_number(record, "duration_ms", 0) < SLOW_MS ? mutation->quick
										      : mutation->slow,
				  definition);
	else if (outcome != OUTCOME_SKIP && !json_has_text(test_case_read(definition).tags, "policy"))
		json_array_append_new(mutation->unsound, name_of(definition));
	return true;
}

/* A sandbox that runs nothing would make a probe's breach meaningless. */
static bool still_works(struct mutation *mutation, defence_set without)
{
	json_auto_t *hello =
		json_pack("[{ss ss ss s{s[ss]} s{ss ss}}]", "suite", "mutate", "id", "hello-world", "action", "exec",
			  "input", "argv", "echo", "hello", "expect", "status", "ok", "stdout", "hello\n");
	json_auto_t *passed = those_that(mutation, hello, without, OUTCOME_PASS, false);

	return json_array_size(passed) == 1;
}

/* The names of the probes that hold with `cover` off, and breach with the defence off too. */
static void find_witnesses(struct mutation *mutation, const json_t *probes, enum defence defence, defence_set cover,
			   struct strv *names)
{
	json_auto_t *breached = those_that(mutation, probes, cover | DEFENCE_BIT(defence), OUTCOME_FAIL,
					   mutation->plan->first_only && !cover);
	json_auto_t *witnesses =
		cover ? those_that(mutation, breached, cover, OUTCOME_PASS, false) : json_incref(breached);

	for (size_t i = 0; i < json_array_size(witnesses); i++)
		strv_add_owned(names, suite_case_name(json_array_get(witnesses, i)));
	strv_sort(names);
}

static bool try_cover(struct mutation *mutation, enum defence defence, defence_set cover, json_t *entry)
{
	AUTO_STRV struct strv witnesses = { 0 }, covering = { 0 };

	if (!still_works(mutation, cover | DEFENCE_BIT(defence))) {
		json_set_text(entry, "reason", "hello-world does not run without it");
		return false;
	}
	find_witnesses(mutation, mutation->quick, defence, cover, &witnesses);
	if (witnesses.count == 0)
		find_witnesses(mutation, mutation->slow, defence, cover, &witnesses);
	if (witnesses.count == 0)
		return false;
	defence_set_names(cover, &covering);
	json_object_update_new(entry,
			       json_pack("{sb so so sn}", "caught", true, "caught_by", json_from_strv(&witnesses),
					 "covered_by", json_from_strv(&covering), "reason"));
	return true;
}

static json_t *try_defence(struct mutation *mutation, enum defence defence)
{
	const struct defence_info *info = &defences[defence];
	AUTO_FREE char *lack = info->requires ? host_lack(mutation->plan->host, info->requires) : NULL;
	json_t *entry =
		json_pack("{ss ss sb sb s[] s[] ss}", "name", info->name, "summary", info->summary, "supported", !lack,
			  "caught", false, "caught_by", "covered_by", "reason", lack ?: "no probe notices");

	/* Every subset of the overlapping defences, the smallest first, beginning with none. */
	for (int size = 0; !lack && size <= __builtin_popcountll(info->overlaps); size++) {
		defence_set cover = 0;

		do {
			if (__builtin_popcountll(cover) == size && try_cover(mutation, defence, cover, entry))
				return entry;
			cover = (cover - info->overlaps) & info->overlaps;
		} while (cover);
	}
	return entry;
}

int mutation_run(const struct mutation_plan *plan, json_t **result, struct error *err)
{
	json_auto_t *quick = json_array(), *slow = json_array(), *unsound = json_array(), *entries = json_array();
	struct mutation mutation = { plan, quick, slow, unsound };

	if (survey_target(plan->host, plan->target, plan->cancel_fd, err) < 0)
		return error_result(err);
	run(&mutation,
	    &(struct engine_plan){ .definitions = plan->probes,
				   .settings = RUN_SETTINGS_INIT,
				   .on_record = sort_probe,
				   .context = &mutation },
	    0);
	for (enum defence defence = 0; defence < DEFENCE_COUNT && !mutation.cancelled; defence++) {
		if (!(plan->defences & DEFENCE_BIT(defence)))
			continue;
		json_t *entry = try_defence(&mutation, defence);
		json_array_append_new(entries, entry);
		if (!mutation.cancelled && plan->on_defence)
			plan->on_defence(entry);
	}
	if (mutation.cancelled)
		return error_fail(err, "interrupted");
	*result = json_pack("{si ss sI sO sO}", "version", MUTATION_VERSION, "target", plan->target->name, "probes",
			    (json_int_t)json_array_size(quick) + (json_int_t)json_array_size(slow), "unsound", unsound,
			    "defences", entries);
	return 0;
}
