#include "report/explain.h"

#include "base/text.h"
#include "report/page/shown.h"

#define LONGEST_FACT 600
#define LONGEST_QUOTE 160
#define MOST_LISTED 10

const struct spelling spelling_portable = { "sandproof", "results.json" };

static void take_fact(struct table *facts, const char *label, enum tone tone, struct buf *text)
{
	table_fact(facts, label, tone, buf_text(text));
	buf_free(text);
}

void explain_reason(struct buf *out, const json_t *record)
{
	const json_t *reason = json_object_get(record, "reason");

	if (json_string_length(reason) > 0)
		shown_value(out, reason, 4 * LONGEST_FACT);
	else
		shown_line(out, record_verdict(record), strlen(record_verdict(record)), LONGEST_QUOTE);
}

static void append_measured(struct buf *out, const json_t *measured)
{
	static const char *const figures[] = { "observed", "reported", "limit" };
	const char *unit = json_get_text(measured, "unit", NULL), *separator = ": ";

	shown_value(out, json_object_get(measured, "resource"), LONGEST_QUOTE);
	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		const json_t *figure = json_object_get(measured, figures[i]);

		if (!json_is_number(figure))
			continue;
		buf_printf(out, "%s%s %s", separator, figures[i], shown_figure(json_number_value(figure), unit).text);
		separator = ", ";
	}
}

void explain_evidence(struct buf *out, const json_t *side)
{
	const json_t *evidence = json_object_get(side, "evidence"), *measured = json_object_get(side, "measured");
	size_t count = json_array_size(evidence);

	for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
		buf_puts(out, i ? "; " : "");
		shown_value(out, json_object_get(json_array_get(evidence, i), "detail"), LONGEST_FACT);
	}
	if (count > MOST_LISTED)
		buf_printf(out, "; and %zu more", count - MOST_LISTED);
	if (count == 0 && json_is_object(measured)) /* evidence of excess holds the figures itself */
		append_measured(out, measured);
}

/* An interpreter puts the cause of an error on its last line. */
static bool append_last_line(struct buf *out, const json_t *stream)
{
	const char *text = json_string_value(stream) ?: "";
	size_t end = json_string_length(stream), start;

	/* But Node.js follows it with the stack, the error's members and its own version. */
	if (strstr(text, "\nNode.js v") && strstr(text, "\n    at "))
		end = (size_t)(strstr(text, "\n    at ") - text);
	while (end > 0 && (text[end - 1] == '\n' || text[end - 1] == ' '))
		end--;
	for (start = end; start > 0 && text[start - 1] != '\n';)
		start--;
	if (start == end)
		return false;
	buf_puts(out, ": ");
	shown_line(out, text + start, end - start, LONGEST_QUOTE);
	return true;
}

void explain_ending(struct buf *out, const json_t *result)
{
	static const char *const sources[] = { "error", "stderr", "stdout" };
	json_int_t signal = json_get_int(result, "signal", 0);
	const char *status = json_get_text(result, "status", NULL);

	if (!status)
		return;
	/* Beside a verdict, "ok" and "failed" would read as another, and often the opposite one. */
	if (!text_equal(status, "ok") && !text_equal(status, "failed"))
		shown_value(out, json_object_get(result, "status"), LONGEST_QUOTE);
	else if (signal > 0)
		buf_printf(out, "killed by signal %lld", signal);
	else if (json_is_integer(json_object_get(result, "exit_code")))
		buf_printf(out, "exit code %lld", json_get_int(result, "exit_code", 0));
	else
		buf_puts(out, status);
	for (size_t i = 0; i < COUNT_OF(sources) && !append_last_line(out, json_object_get(result, sources[i]));)
		i++;
}

void explain_definition(struct table *facts, const json_t *results, const json_t *record)
{
	const json_t *property = record_property(results, record);
	const char *file = record_defined(record, "file", NULL);
	AUTO_BUF struct buf text = { 0 };

	table_fact(facts, "title", TONE_PLAIN, record_defined(record, "title", NULL));
	table_fact(facts, "severity", TONE_PLAIN, record_defined(record, "severity", NULL));
	table_fact(facts, "impact", TONE_PLAIN, json_get_text(record, "impact", NULL));
	table_fact(facts, "promised", TONE_PLAIN, record_is_promised(record) ? NULL : "no");
	buf_puts(&text, record_defined(record, "property", ""));
	if (property)
		buf_printf(&text, ": %s", json_get_text(property, "title", ""));
	if (catalogue_cwe(property) > 0)
		buf_printf(&text, " (CWE-%ld)", catalogue_cwe(property));
	take_fact(facts, "property", TONE_PLAIN, &text);
	if (file)
		buf_printf(&text, "%s:%lld", file, json_get_int(json_object_get(record, "definition"), "line", 1));
	take_fact(facts, "written in", TONE_CODE, &text);
	if (record_is_scripted(record))
		table_fact(facts, "model", TONE_PLAIN, "scripted, so its times are sandproof's own overhead");
}

static void explain_mismatches(struct table *facts, const json_t *mismatches)
{
	AUTO_BUF struct buf text = { 0 };
	size_t count = json_array_size(mismatches);

	for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
		const json_t *mismatch = json_array_get(mismatches, i);

		table_fact(facts, "field", TONE_CODE, json_get_text(mismatch, "path", NULL));
		shown_json(&text, json_object_get(mismatch, "expected"), LONGEST_FACT);
		take_fact(facts, "expected", TONE_CODE, &text);
		shown_json(&text, json_object_get(mismatch, "actual"), LONGEST_FACT);
		take_fact(facts, "actual", TONE_CODE, &text);
	}
	if (count > MOST_LISTED)
		buf_printf(&text, "%zu more fields differ", count - MOST_LISTED);
	take_fact(facts, "also", TONE_PLAIN, &text);
}

static void explain_control(struct table *facts, const json_t *control)
{
	AUTO_BUF struct buf text = { 0 };

	if (!json_is_object(control))
		return;
	if (json_get_bool(control, "breached", false)) {
		buf_puts(&text, "breached with no sandbox: ");
		explain_evidence(&text, control);
	} else {
		buf_puts(&text, "did not breach with no sandbox; ");
		explain_ending(&text, json_object_get(control, "result"));
	}
	take_fact(facts, "control", TONE_PLAIN, &text);
}

/* A mismatch or a piece of evidence, that is, unless a baseline has added to it. */
static bool reason_only_repeats(const json_t *record)
{
	const json_t *evidence = json_array_get(json_object_get(record, "evidence"), 0);

	return (json_array_size(json_object_get(record, "mismatches")) > 0 &&
		!json_get_text(record, "baseline", NULL)) ||
	       json_equal(json_object_get(record, "reason"), json_object_get(evidence, "detail"));
}

void explain_cause(struct table *facts, const json_t *results, const json_t *record)
{
	const json_t *cause = record_cause(results, record);

	if (cause) {
		table_add(facts, TONE_PLAIN, "cause");
		table_addf(facts, TONE_PLAIN, "%s (%s)", json_get_text(cause, "title", ""),
			   json_get_text(cause, "id", ""));
	}
	if (record_is_finding(record))
		table_fact(facts, "remedy", TONE_ADVICE, record_remedy(results, record));
}

void explain_outcome(struct table *facts, const json_t *record)
{
	AUTO_BUF struct buf text = { 0 };

	if (record_outcome(record) != OUTCOME_PASS && !reason_only_repeats(record))
		explain_reason(&text, record);
	take_fact(facts, "reason", TONE_PLAIN, &text);
	explain_mismatches(facts, json_object_get(record, "mismatches"));
	explain_evidence(&text, record);
	take_fact(facts, json_array_size(json_object_get(record, "evidence")) ? "evidence" : "measured", TONE_PLAIN,
		  &text);
	if (json_array_size(json_object_get(record, "reached")) > 0) {
		table_add(facts, TONE_PLAIN, "reached");
		table_add_names(facts, TONE_CODE, "", json_object_get(record, "reached"), MOST_LISTED);
	}
	shown_list(&text, json_inner(record, "syscalls", "dangerous"), ", ");
	take_fact(facts, "dangerous calls", TONE_PLAIN, &text);
	explain_ending(&text, json_object_get(record, "result"));
	take_fact(facts, record_is_probe(record) ? "target" : "ended", TONE_PLAIN, &text);
	explain_control(facts, json_object_get(record, "control"));
}

static void append_flag(struct buf *out, const char *flag, const char *value)
{
	buf_printf(out, " %s%s", flag, *flag ? " " : "");
	text_append_shell_word(out, value);
}

static void append_target_flags(struct buf *out, const json_t *target)
{
	const char *name = json_get_text(target, "file", json_get_text(target, "name", "native"));
	const char *wrap = json_get_text(target, "wrap", NULL);
	AUTO_BUF struct buf without = { 0 };

	if (wrap)
		append_flag(out, "--wrap", wrap);
	else if (!text_equal(name, "native"))
		append_flag(out, "--target", name);
	if (json_get_text(target, "image", NULL))
		append_flag(out, "--image", json_get_text(target, "image", NULL));
	shown_list(&without, json_object_get(target, "without"), ",");
	if (without.length > 0)
		append_flag(out, "--without", without.data);
}

/* Those flags of the run without which this case might come out otherwise. */
static void append_settings(struct buf *out, const json_t *settings, const json_t *record)
{
	const char *baseline = json_get_text(settings, "baseline", NULL);

	if (json_get_int(settings, "repeat", 1) > 1)
		buf_printf(out, " --repeat %lld", json_get_int(settings, "repeat", 1));
	if (json_get_bool(settings, "strict", false))
		buf_puts(out, " --strict");
	if (baseline && json_get_text(record, "baseline", NULL))
		append_flag(out, "--baseline", baseline);
}

void explain_commands(struct table *facts, const json_t *results, const json_t *record, const struct spelling *spelling)
{
	AUTO_FREE char *name = suite_case_name(record);
	AUTO_BUF struct buf line = { 0 };
	const char *file = record_is_bundled(results, record) ? NULL : record_defined(record, "file", NULL);
	const json_t *target = json_object_get(results, "target");

	if (!json_object_get(record, "definition"))
		return;
	text_append_shell_word(&line, spelling->program);
	buf_puts(&line, " run");
	if (file)
		append_flag(&line, "", file);
	append_flag(&line, "--filter", name);
	append_target_flags(&line, target);
	append_settings(&line, json_object_get(results, "settings"), record);
	take_fact(facts, "rerun", TONE_CODE, &line);
	if (!spelling->results)
		return;
	text_append_shell_word(&line, spelling->program);
	append_flag(&line, "replay", name);
	append_flag(&line, "--from", spelling->results);
	append_target_flags(&line, target);
	take_fact(facts, "replay", TONE_CODE, &line);
}

void explain_as_text(struct buf *out, const char *indent, const json_t *results, const json_t *record,
		     const struct spelling *spelling)
{
	AUTO_TABLE struct table facts = TABLE_OF_FACTS;

	explain_cause(&facts, results, record);
	explain_outcome(&facts, record);
	explain_commands(&facts, results, record, spelling);
	page_text_facts(out, indent, &facts);
}

void explain_launcher(struct buf *out, const json_t *target)
{
	const json_t *command = json_object_get(target, "command");

	for (size_t i = 0; i < json_array_size(command); i++) {
		buf_puts(out, i ? " " : "");
		text_append_shell_word(out, json_string_value(json_array_get(command, i)) ?: "");
	}
}
