#include "report/overview.h"

#include "base/text.h"
#include "report/explain.h"
#include "report/page/shown.h"

#define MOST_REACHED 3
#define LONGEST_SEEN 160

const struct standing_style standing_styles[STANDING_COUNT] = {
	[STANDING_BROKEN] = { "broken", TONE_BAD },
	[STANDING_UNPROVEN] = { "not proven", TONE_UNSURE },
	[STANDING_ACCEPTED] = { "accepted", TONE_UNSURE },
	[STANDING_KEPT] = { "kept", TONE_GOOD },
	[STANDING_UNPROMISED] = { "not promised", TONE_QUIET },
	[STANDING_UNTESTED] = { "not tested", TONE_QUIET },
};

static const struct impact_tally impacts[IMPACT_COUNT] = {
	{ "escape", "changing or controlling things outside", "reached" },
	{ "disclosure", "reading the host's data or secrets", "leaked" },
	{ "egress", "sending data out by a network", "reached" },
	{ "exhaustion", "taking more than a limit" },
	{ "hardening", "exposing more than need be", "exposed" },
	{ "function", "breaking legitimate work" },
};

/* A skip is no news while other cases of the impact were judged, so it is left to tally_impact. */
static enum standing standing_of(const json_t *record)
{
	static const enum standing by_outcome[OUTCOME_COUNT] = {
		[OUTCOME_PASS] = STANDING_KEPT,	     [OUTCOME_FAIL] = STANDING_BROKEN,
		[OUTCOME_ERROR] = STANDING_UNPROVEN, [OUTCOME_SKIP] = STANDING_UNTESTED,
		[OUTCOME_XFAIL] = STANDING_ACCEPTED,
	};

	return record_is_promised(record) ? by_outcome[record_own_outcome(record)] : STANDING_UNPROMISED;
}

static void tally_impact(struct impact_tally *impact, const json_t *results)
{
	const json_t *record;
	bool promised = false;

	impact->standing = STANDING_UNTESTED;
	FOR_EACH_CASE (record, results) {
		if (!text_equal(json_get_text(record, "impact", NULL), impact->name))
			continue;
		impact->held += record_own_outcome(record) == OUTCOME_PASS;
		impact->breached += record_is_finding(record);
		impact->unjudged += !record_judged(record);
		impact->broken += record_is_finding(record) && record_is_promised(record);
		promised = promised || record_is_promised(record);
		if (standing_of(record) < impact->standing)
			impact->standing = standing_of(record);
	}
	if (promised && impact->standing > STANDING_KEPT)
		impact->standing = STANDING_UNPROVEN;
}

static bool fails_in_part(const struct cause_entry *cause)
{
	return cause->failing > 0 && cause->failing < json_array_size(cause->cases);
}

static void gather_reached(struct cause_entry *cause, const json_t *records)
{
	json_auto_t *met = json_object();
	const char *verb = NULL;
	json_t *name, *thing;

	for (size_t i = 0; i < IMPACT_COUNT; i++)
		verb = text_equal(impacts[i].name, cause->impact) ? impacts[i].verb : verb;
	/* The reason of a case that exceeded its baseline names just what is new. */
	if (!verb || text_equal(json_get_text(cause->worst, "baseline", NULL), "exceeded"))
		return;
	FOR_EACH_ITEM (name, cause->cases) {
		if (fails_in_part(cause) && name_at == cause->failing)
			break;
		FOR_EACH_ITEM (thing, json_inner(records, json_string_value(name), "reached")) {
			if (json_is_string(thing) && !json_object_get(met, json_string_value(thing)))
				json_array_append(cause->reached, thing);
			json_object_set(met, json_string_value(thing), thing);
		}
	}
	if (json_array_size(cause->reached) > 0)
		cause->label = verb;
}

static struct cause_entry read_cause(const json_t *cause, const json_t *records)
{
	enum standing standing = json_get_bool(cause, "accepted", false) ? STANDING_ACCEPTED : STANDING_BROKEN;
	struct cause_entry entry = {
		.id = json_get_text(cause, "id", ""),
		.title = json_get_text(cause, "title", ""),
		.impact = json_get_text(cause, "impact", ""),
		.severity = json_get_text(cause, "severity", "high"),
		.remedy = json_get_text(cause, "remedy", NULL),
		.cases = json_array(),
		.reached = json_array(),
		.label = "seen",
		.standing = json_get_bool(cause, "promised", true) ? standing : STANDING_UNPROMISED,
	};
	json_t *name;

	/* One new failure must not hide behind the cases of its cause that the baseline accepts. */
	FOR_EACH_ITEM (name, json_object_get(cause, "cases")) {
		bool fails = record_outcome(json_object_get(records, json_string_value(name))) == OUTCOME_FAIL;

		json_array_insert(entry.cases, fails ? entry.failing++ : name_at, name);
	}
	entry.worst = json_object_get(records, json_string_value(json_array_get(entry.cases, 0)));
	gather_reached(&entry, records);
	return entry;
}

struct overview overview_read(const json_t *results)
{
	const json_t *causes = json_object_get(results, "causes"), *cause;
	struct overview overview = { results, .causes = xcalloc(json_array_size(causes) + 1, sizeof *overview.causes) };
	json_auto_t *records = records_by_name(results);

	for (size_t i = 0; i < IMPACT_COUNT; i++) {
		overview.impacts[i] = impacts[i];
		tally_impact(&overview.impacts[i], results);
	}
	FOR_EACH_ITEM (cause, causes)
		overview.causes[overview.cause_count++] = read_cause(cause, records);
	return overview;
}

void overview_free(struct overview *overview)
{
	for (; overview->cause_count > 0; overview->cause_count--) {
		json_decref(overview->causes[overview->cause_count - 1].cases);
		json_decref(overview->causes[overview->cause_count - 1].reached);
	}
	free(TAKE(overview->causes));
}

size_t overview_count(const struct overview *overview, enum standing standing)
{
	size_t count = 0;

	for (size_t i = 0; i < overview->cause_count; i++)
		count += overview->causes[i].standing == standing;
	return count;
}

enum tone overview_headline(struct buf *out, const struct overview *overview)
{
	bool doubtful = text_equal(json_inner_text(overview->results, "summary", "verdict", NULL), "inconclusive");
	enum standing worst = doubtful ? STANDING_UNPROVEN : STANDING_UNTESTED;
	size_t to_fix = overview_count(overview, STANDING_BROKEN);

	for (size_t i = 0; i < IMPACT_COUNT; i++)
		if (overview->impacts[i].standing < worst)
			worst = overview->impacts[i].standing;
	if (worst > STANDING_KEPT)
		buf_puts(out, "No promise was tested");
	else if (worst == STANDING_ACCEPTED)
		buf_puts(out, "Promises kept, except what the baseline accepts");
	else
		buf_printf(out, "Promises %s", standing_styles[worst].word);
	buf_printf(out, " (profile %s)", results_profile(overview->results));
	if (to_fix > 0)
		buf_printf(out, ": %zu cause%s to fix", to_fix, plural(to_fix));
	return standing_styles[worst].tone;
}

void overview_causes_heading(struct buf *out, const struct overview *overview, enum standing standing)
{
	size_t count = overview_count(overview, standing);

	buf_printf(out, "%s (%zu cause%s)",
		   standing == STANDING_ACCEPTED ? "Accepted by the baseline" : "Breached, but never promised", count,
		   plural(count));
}

void cause_extent(struct buf *out, const struct cause_entry *cause)
{
	size_t count = json_array_size(cause->cases);

	buf_printf(out, "%s, %zu case%s", cause->impact, count, plural(count));
	if (fails_in_part(cause))
		buf_printf(out, ", %zu failing", cause->failing);
}

/* Then the program's own complaint says more than which fields were not as expected. */
static bool broke_down(const struct cause_entry *cause)
{
	return text_equal(cause->impact, "function") &&
	       text_equal(json_inner_text(cause->worst, "result", "status", NULL), "failed") &&
	       *json_inner_text(cause->worst, "result", "stderr", "");
}

void cause_evidence(struct buf *out, const struct cause_entry *cause)
{
	const json_t *detail = json_object_get(json_array_get(json_object_get(cause->worst, "evidence"), 0), "detail");
	bool ruled = record_outcome(cause->worst) == OUTCOME_FAIL && json_get_text(cause->worst, "baseline", NULL);
	const json_t *seen = detail && !ruled ? detail : json_object_get(cause->worst, "reason");

	if (json_array_size(cause->reached) > 0) {
		shown_some(out, cause->reached, MOST_REACHED);
	} else if (json_is_string(seen)) {
		if (!ruled && broke_down(cause))
			explain_ending(out, json_object_get(cause->worst, "result"));
		else
			shown_value(out, seen, LONGEST_SEEN);
		buf_puts(out, " (");
		shown_value(out, json_array_get(cause->cases, 0), LONGEST_SEEN);
		buf_putc(out, ')');
	}
}
