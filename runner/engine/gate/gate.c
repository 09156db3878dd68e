#include "engine/gate/gate.h"

#include "base/json.h"
#include "base/text.h"

#define MOST_NAMED 5

/* What a baseline makes of a case. Of several entries that cover one, the first of these that any gives stands. */
enum ruling {
	RULING_ACCEPTED,
	RULING_EXCEEDED,
	RULING_EXPIRED,
	RULING_FIXED,
	RULING_NEWLY_SKIPPED,
	RULING_NONE,
};

static const char *const ruling_names[] = { "accepted", "exceeded", "expired", "fixed", "newly_skipped", NULL };

struct decision {
	enum ruling ruling;
	const struct baseline_entry *entry;
};

static bool covers(const struct gate *gate, const struct baseline_entry *entry, const struct case_result *result)
{
	if (entry->kind != ENTRY_CAUSE)
		return entry->kind == ENTRY_GLOB && case_matches(result, entry->subject);
	return case_is_finding(result) ? cause_may_hold(gate->causes, entry->subject, result, gate->cases)
				       : cause_covers(gate->causes, entry->subject, result, true);
}

static bool has_expired(const struct gate *gate, const struct baseline_entry *entry)
{
	return entry->expires && strncmp(gate->today, entry->expires, strlen(entry->expires)) > 0;
}

static void list_excess(const struct baseline_entry *entry, const struct case_result *result, struct strv *excess)
{
	for (size_t i = 0; entry->lists_reached && i < result->reached.count; i++)
		if (!baseline_allows(entry, result->reached.items[i]))
			strv_add(excess, result->reached.items[i]);
}

static struct decision weigh(const struct gate *gate, const struct baseline_entry *entry,
			     const struct case_result *result)
{
	AUTO_STRV struct strv excess = { 0 };

	if (has_expired(gate, entry))
		return (struct decision){ RULING_EXPIRED, entry };
	if (case_is_finding(result))
		list_excess(entry, result, &excess);
	return (struct decision){ excess.count ? RULING_EXCEEDED : RULING_ACCEPTED, entry };
}

static struct decision consult(const struct gate *gate, const struct baseline_entries *entries,
			       const struct case_result *result)
{
	const struct baseline_entry *own = baseline_find(entries, result->name);
	struct decision best = { RULING_NONE };

	if (own)
		return weigh(gate, own, result);
	for (size_t i = 0; i < entries->count; i++) {
		const struct baseline_entry *entry = &entries->items[i];
		struct decision next = covers(gate, entry, result) ? weigh(gate, entry, result) : best;

		if (next.ruling < best.ruling)
			best = next;
	}
	return best;
}

const struct baseline_entry *gate_find_entry(const struct gate *gate, const struct baseline_entries *entries,
					     const struct case_result *result)
{
	return consult(gate, entries, result).entry;
}

static struct decision decide(const struct gate *gate, const struct case_result *result)
{
	const struct baseline *baseline = gate->baseline;
	const struct baseline_entry *own = baseline_find(&baseline->findings, result->name);

	if (!baseline->cases || !result->promised || result->outcome == OUTCOME_ERROR)
		return (struct decision){ RULING_NONE };
	if (result->outcome == OUTCOME_PASS)
		return (struct decision){ own ? RULING_FIXED : RULING_NONE, own };

	struct decision as_finding = consult(gate, &baseline->findings, result);
	if (result->outcome == OUTCOME_FAIL)
		return as_finding;

	/* At worst a skipped case would have failed, so an entry that accepts its finding accepts the skip too. */
	struct decision as_skip = consult(gate, &baseline->skips, result);
	struct decision best = as_skip.ruling <= as_finding.ruling ? as_skip : as_finding;
	return best.entry ? best : (struct decision){ RULING_NEWLY_SKIPPED };
}

static void explain_excess(struct buf *out, const struct baseline_entry *entry, const struct case_result *result)
{
	AUTO_STRV struct strv excess = { 0 };

	list_excess(entry, result, &excess);
	buf_puts(out, "it reached more than the baseline accepts (");
	for (size_t i = 0; i < excess.count && i < MOST_NAMED; i++)
		buf_printf(out, "%s%s", i ? ", " : "", excess.items[i]);
	if (excess.count > MOST_NAMED)
		buf_printf(out, " and %zu more", excess.count - MOST_NAMED);
	buf_putc(out, ')');
}

/* Gives the outcome, and appends what goes before the case's own reason. */
static enum outcome conclude(struct decision decision, const struct case_result *result, struct buf *preface)
{
	const struct baseline_entry *entry = decision.entry;
	bool failed = result->outcome == OUTCOME_FAIL;

	if (!result->promised && result->outcome != OUTCOME_PASS) {
		buf_puts(preface, "not promised");
		return failed ? OUTCOME_XFAIL : OUTCOME_SKIP;
	}
	switch (decision.ruling) {
	case RULING_ACCEPTED:
		if (failed)
			buf_printf(preface, "accepted%s%s (%s)", entry->expires ? " until " : "", entry->expires ?: "",
				   entry->reason);
		return failed ? OUTCOME_XFAIL : OUTCOME_SKIP;
	case RULING_EXCEEDED:
		explain_excess(preface, entry, result);
		return OUTCOME_FAIL;
	case RULING_EXPIRED:
		buf_printf(preface, "the baseline's acceptance expired on %s", entry->expires);
		return failed ? OUTCOME_FAIL : OUTCOME_ERROR;
	case RULING_FIXED:
		if (entry->kind == ENTRY_CASE)
			buf_puts(preface, "the baseline accepts a finding here, but the case now passes");
		else
			buf_printf(preface, "the baseline accepts %s, but all its cases now pass", entry->subject);
		buf_puts(preface, "; remove the entry");
		return OUTCOME_FAIL;
	case RULING_NEWLY_SKIPPED:
		buf_puts(preface, "newly skipped, which the baseline does not accept");
		return OUTCOME_ERROR;
	case RULING_NONE:
		break;
	}
	return result->outcome;
}

static void set_or_drop(json_t *record, const char *key, const char *text)
{
	if (text)
		json_set_text(record, key, text);
	else
		json_object_del(record, key);
}

static enum outcome record_decision(struct decision decision, struct case_result *result)
{
	AUTO_BUF struct buf reason = { 0 };
	enum outcome outcome = conclude(decision, result, &reason);

	if (result->reason)
		buf_printf(&reason, "%s%s", reason.length ? ": " : "", result->reason);
	result->accepted = decision.ruling == RULING_ACCEPTED;
	json_set_text(result->record, "outcome", outcome_names[outcome]);
	json_set_text(result->record, "reason", reason.length ? buf_text(&reason) : NULL);
	json_set_text(result->record, "impact", suite_impacts[result->impact]);
	json_object_set_new(result->record, "promised", json_boolean(result->promised));
	set_or_drop(result->record, "baseline", ruling_names[decision.ruling]);
	set_or_drop(result->record, "accepted", result->accepted ? decision.entry->reason : NULL);
	return outcome;
}

enum outcome gate_rule(const struct gate *gate, struct case_result *result)
{
	return record_decision(decide(gate, result), result);
}

static bool is_within(const struct gate *gate, const struct baseline_entry *entry, const struct case_result *result,
		      bool or_follows)
{
	return entry->kind == ENTRY_CAUSE ? cause_covers(gate->causes, entry->subject, result, or_follows)
					  : case_matches(result, entry->subject);
}

bool gate_has_seen_all(const struct gate *gate, const struct baseline_entry *entry)
{
	const struct case_result *each;

	FOR_EACH_RESULT (each, gate->cases)
		if ((!each->record || each->outcome == OUTCOME_ERROR) && is_within(gate, entry, each, true))
			return false;
	return true;
}

/* A glob or cause with nothing left to accept would hide the flaw's return. The first of its cases answers for it. */
static void check_still_needed(const struct gate *gate, const struct baseline_entry *entry)
{
	struct case_result *each, *first = NULL;

	FOR_EACH_RESULT (each, gate->cases) {
		if (!is_within(gate, entry, each, false) ||
		    (case_ended_as(each, OUTCOME_SKIP) && gate_find_entry(gate, &gate->baseline->skips, each)))
			continue;
		if (!case_ended_as(each, OUTCOME_PASS))
			return;
		if (!first && each->promised)
			first = each;
	}
	if (first)
		record_decision((struct decision){ RULING_FIXED, entry }, first);
}

size_t gate_settle(const struct gate *gate)
{
	const struct baseline_entries *findings = &gate->baseline->findings;
	struct case_result *each;
	size_t unchecked = 0;

	causes_assign(gate->causes, gate->cases);
	FOR_EACH_RESULT (each, gate->cases) {
		if (!each->record)
			continue;

		struct decision decision = decide(gate, each);
		record_decision(decision, each);
		unchecked += case_is_finding(each) && decision.ruling == RULING_ACCEPTED && each->reached.count &&
			     !decision.entry->lists_reached;
	}
	for (size_t i = 0; i < findings->count; i++)
		if (findings->items[i].kind != ENTRY_CASE)
			check_still_needed(gate, &findings->items[i]);
	return unchecked;
}
