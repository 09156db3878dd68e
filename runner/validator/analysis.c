#include "validator/analysis.h"

#include <sys/param.h>

#include "base/json.h"

#define DEEPEST_EMBEDDING 8
#define MOST_FINDINGS 1000 /* of each risk, so that low ones never crowd out a high one */
#define LONGEST_SYMBOL 120

struct finding {
	enum rule_id rule;
	uint32_t at;
	size_t order;
	const char *symbol, *reason;
};

static const struct front_end {
	const char *language;
	void (*read)(struct unit *unit);
	const char *before, *after; /* around a session's earlier code, which may have stopped at any line */
} front_ends[] = {
	{ "python", python_analyse, "", "\n" },
	{ "javascript", javascript_analyse, "", "\n" },
	{ "bash", shell_analyse, "if :; then :\n", "\nfi\n" },
};

void unit_add_finding(struct unit *unit, enum rule_id rule, uint32_t at, const char *symbol, bool path_is_known)
{
	struct analysis *analysis = unit->analysis;
	const char *reason = rule == RULE_DESTROY_FILES && !path_is_known
				     ? "deletes or changes files at a path that could not be worked out"
				     : rules[rule].reason;

	if (analysis->policy->risk[rule] == RISK_NONE)
		return;
	if (analysis->finding_count == analysis->finding_capacity) {
		analysis->finding_capacity = analysis->finding_capacity * 2 + 16;
		analysis->findings =
			xreallocarray(analysis->findings, analysis->finding_capacity, sizeof(struct finding));
	}

	char *name = region_copy(&analysis->region, symbol, strnlen(symbol, LONGEST_SYMBOL));
	for (char *hole = name; (hole = strpbrk(hole, HOLES));)
		*hole = '?';
	analysis->findings[analysis->finding_count] =
		(struct finding){ rule, unit->depth ? unit->anchor : at, analysis->finding_count, name, reason };
	analysis->finding_count++;
}

static void keep_earliest(struct analysis *analysis, struct diagnostic *diagnostic, uint32_t at, const char *message)
{
	if (!diagnostic->message || at < diagnostic->at)
		*diagnostic = (struct diagnostic){ region_copy(&analysis->region, message, strlen(message)), at };
}

void unit_error(struct unit *unit, uint32_t at, const char *message)
{
	keep_earliest(unit->analysis, &unit->error, at, message);
}

void unit_reject(struct unit *unit, uint32_t at, const char *message)
{
	keep_earliest(unit->analysis, &unit->rejection, at, message);
}

void unit_doubt(struct unit *unit, uint32_t at, const char *message)
{
	keep_earliest(unit->analysis, &unit->analysis->doubt, unit->depth ? unit->anchor : at, message);
}

void unit_abandon(struct unit *unit, uint32_t at, const char *message)
{
	unit->abandoned = true;
	unit_doubt(unit, at, message);
}

static const struct front_end *front_end_of(const char *language)
{
	for (size_t i = 0; i < COUNT_OF(front_ends); i++)
		if (text_equal(language, front_ends[i].language))
			return &front_ends[i];
	return NULL;
}

static void read_unit(struct unit *unit)
{
	unit->length = (uint32_t)strlen(unit->text);
	quality_start(&unit->quality, unit->region, unit->text, unit->length);
	if (front_end_of(unit->language))
		front_end_of(unit->language)->read(unit);
	else
		unit_abandon(unit, 0, "there is no front end for this language");
}

void unit_embed(struct unit *unit, uint32_t at, const char *language, const char *code)
{
	__attribute__((cleanup(region_free))) struct region region = { 0 };
	char *text = region_copy(&region, code, strlen(code));
	struct unit inner = { .analysis = unit->analysis,
			      .region = &region,
			      .language = language,
			      .text = text,
			      .outer = text_equal(language, unit->language) ? unit->flow : NULL,
			      .depth = unit->depth + 1,
			      .anchor = unit->depth ? unit->anchor : at };

	if (inner.depth > DEEPEST_EMBEDDING) {
		unit_doubt(unit, at, "code in strings is nested too deeply to follow");
		return;
	}
	/* The shell's front end reads holes as such. To the others they become names. */
	for (char *byte = text; *byte && !text_equal(language, "bash"); byte++)
		*byte = (char)(is_hole(*byte) ? '_' : *byte == '\r' ? '\n' : *byte);
	read_unit(&inner);
	if (inner.error.message)
		unit_doubt(unit, at, "the code that is handed to an interpreter here cannot be parsed");
}

/* Columns are counted on from the last place asked for, so that many findings on one long line take linear time. */
struct cursor {
	uint32_t at, column;
};

static json_t *add_place(json_t *object, const struct unit *unit, struct cursor *cursor, uint32_t at)
{
	at = at < unit->length ? at : unit->length;

	uint32_t line = quality_line(&unit->quality, at), start = unit->quality.line_starts[line - 1];
	if (cursor->at <= start)
		*cursor = (struct cursor){ start, 1 };
	for (; cursor->at < at; cursor->at++)
		cursor->column += (unit->text[cursor->at] & 0xc0) != 0x80;
	json_object_set_new(object, "line", json_integer(line));
	json_object_set_new(object, "column", json_integer(cursor->column));
	return object;
}

static void add_diagnostic(json_t *result, const char *key, const struct unit *unit, struct diagnostic diagnostic)
{
	if (!diagnostic.message)
		return;
	/* The end of the file is on its last line. */
	if (diagnostic.at >= unit->length && text_ends_with(unit->text, "\n"))
		diagnostic.at = unit->length - 1;

	json_t *object = add_place(json_object(), unit, &(struct cursor){ 0 }, diagnostic.at);
	json_set_text(object, "message", diagnostic.message);
	json_object_set_new(result, key, object);
}

/* Of those with one place and rule the latest comes first: it is the outermost, as `cp.exec` is to `cp`. */
static int compare_findings(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;

	if (a->at != b->at)
		return a->at < b->at ? -1 : 1;
	if (a->rule != b->rule)
		return a->rule < b->rule ? -1 : 1;
	return a->order > b->order ? -1 : 1;
}

static void add_findings(json_t *result, const struct unit *unit)
{
	const struct analysis *analysis = unit->analysis;
	const struct finding *last = NULL;
	bool last_was_excepted = false;
	enum risk highest = RISK_NONE;
	int listed[RISK_HIGH + 1] = { 0 }, omitted = 0, excepted = 0;
	struct cursor cursor = { 0 };
	json_t *list = json_array();

	if (analysis->finding_count > 0)
		qsort(analysis->findings, analysis->finding_count, sizeof(struct finding), compare_findings);
	for (size_t i = 0; i < analysis->finding_count; i++) {
		const struct finding *finding = &analysis->findings[i];
		const struct rule *rule = &rules[finding->rule];
		enum risk risk = analysis->policy->risk[finding->rule];
		bool is_excepted = policy_excepts(analysis->policy, analysis->path, finding->rule, finding->symbol);

		/* One that is excepted must not hide another at its place. */
		if (last && last->at == finding->at && last->rule == finding->rule &&
		    (is_excepted || !last_was_excepted))
			continue;
		last = finding;
		excepted += last_was_excepted = is_excepted;
		if (is_excepted)
			continue;
		highest = MAX(highest, risk);
		if (listed[risk]++ >= MOST_FINDINGS) {
			omitted++;
			continue;
		}

		json_t *object = add_place(json_pack("{ss ss}", "rule", rule->id, "risk", risk_names[risk]), unit,
					   &cursor, finding->at);
		json_object_update_new(object,
				       json_pack("{so so so ss}", "symbol", json_from_text(finding->symbol), "message",
						 json_from_format("%s %s", finding->symbol, finding->reason), "cwe",
						 json_from_format("CWE-%d", rule->cwe), "fix", rule->fix));
		json_array_append_new(list, object);
	}
	json_object_update_new(result, json_pack("{ss so si si}", "risk", risk_names[highest], "findings", list,
						 "findings_omitted", omitted, "findings_excepted", excepted));
}

/*
 * Replaces the unit's findings with those that it adds to the earlier code. One that lies in that code, as when an old
 * function is given a new argument, is placed at the unit's start.
 */
static void read_after(struct unit *unit, const char *earlier)
{
	const struct front_end *front_end = front_end_of(unit->language);
	struct analysis *analysis = unit->analysis;
	struct unit old = { analysis, unit->region, unit->language,
			    region_join(unit->region, front_end->before, earlier, front_end->after) },
		    whole = old;
	struct diagnostic doubt = analysis->doubt;
	struct dict known = { 0 };
	size_t kept = 0;

	analysis->finding_count = 0;
	read_unit(&old);
	for (struct finding *each = analysis->findings; analysis->finding_count > 0; analysis->finding_count--, each++)
		dict_put(&known, unit->region, (uintptr_t)each->at * RULE_COUNT + each->rule, each->symbol)->value =
			each;
	whole.text = region_join(unit->region, old.text, unit->text, "");
	whole.start = old.length;
	read_unit(&whole);
	for (size_t i = 0; i < analysis->finding_count; i++) {
		struct finding finding = analysis->findings[i];

		if (dict_get(&known, (uintptr_t)finding.at * RULE_COUNT + finding.rule, finding.symbol))
			continue;
		finding.at -= MIN(finding.at, whole.start);
		analysis->findings[kept++] = finding;
	}
	analysis->finding_count = kept;
	analysis->doubt = doubt.message ? doubt : (struct diagnostic){ analysis->doubt.message };
	if (whole.error.message && !unit->error.message)
		unit_doubt(unit, 0, "the session's earlier code cannot be parsed");
	unit->quality.undefined = whole.quality.undefined;
}

json_t *analyse_in(const struct policy *policy, const struct language *language, const char *path, const char *earlier,
		   const char *text)
{
	struct analysis analysis = { .policy = policy, .path = path };
	struct unit unit = { &analysis, &analysis.region, language->name, text };
	json_t *result = json_object();

	read_unit(&unit);
	if (*earlier && !unit.abandoned)
		read_after(&unit, earlier);
	add_findings(result, &unit);
	add_diagnostic(result, "error", &unit, unit.error);
	add_diagnostic(result, "rejection", &unit, unit.rejection);
	add_diagnostic(result, "doubt", &unit, analysis.doubt);
	json_object_set_new(result, "parsed", json_boolean(!unit.abandoned));
	json_object_set_new(result, "quality", quality_to_json(&unit.quality));
	free(analysis.findings);
	region_free(&analysis.region);
	return result;
}
