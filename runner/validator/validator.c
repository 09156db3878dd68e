/* Puts the verdicts of the parser and the interpreter together. */
#include "validator/validator.h"

#include <poll.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "validator/interpreter.h"
#include "validator/reader.h"
#include "validator/source.h"

#define DEFAULT_TIMEOUT_S 30

const char *const syntax_mode_names[] = { "auto", "parser", "interpreter", NULL };

struct syntax_judge {
	struct interpreter *interpreter;
	char *absence; /* why there is none; it is not looked for again */
};

struct validator {
	struct validator_options options;
	struct policy policy;
	struct reader reader;
	size_t judge_count;
	struct syntax_judge judges[]; /* one for each language */
};

int syntax_mode_find(const char *name, enum syntax_mode *mode, struct error *err)
{
	for (*mode = SYNTAX_AUTO; syntax_mode_names[*mode]; ++*mode)
		if (text_equal(name, syntax_mode_names[*mode]))
			return 0;
	return text_unknown(err, "mode", name, syntax_mode_names);
}

int validator_open(const struct validator_options *options, struct validator **validator, struct error *err)
{
	struct validator_options chosen = options ? *options : (struct validator_options){ 0 };
	struct policy policy;
	size_t count = 0;

	if (policy_open(&policy, TAKE(chosen.policy), err) < 0)
		return error_wrap(err, "policy");
	while (languages[count].name)
		count++;
	*validator = xcalloc(1, sizeof **validator + count * sizeof(struct syntax_judge));
	(*validator)->options = chosen;
	(*validator)->policy = policy;
	(*validator)->judge_count = count;
	return 0;
}

void validator_close(struct validator **validator)
{
	AUTO_FREE struct validator *closing = TAKE(*validator);

	if (!closing)
		return;
	reader_stop(&closing->reader);
	for (size_t i = 0; i < closing->judge_count; i++) {
		interpreter_close(closing->judges[i].interpreter);
		free(closing->judges[i].absence);
	}
	policy_close(&closing->policy);
}

json_t *validator_unread(const struct language *language, const char *path, const char *reason)
{
	return json_pack("{so so s{sb ss sn s[]} ss sb so sb s[] si si sn}", "path", json_from_text(path), "language",
			 json_from_text(language ? language->name : NULL), "syntax", "valid", false, "checked_by",
			 "none", "note", "errors", "risk", "none", "complete", false, "reason", json_from_text(reason),
			 "safe", false, "findings", "findings_omitted", 0, "findings_excepted", 0, "quality");
}

/* The first reason is kept. */
static void mark_incomplete(json_t *result, json_t *reason)
{
	if (json_get_text(result, "reason", NULL))
		json_decref(reason);
	else
		json_object_set_new(result, "reason", reason);
}

static void mark_incomplete_at(json_t *result, const json_t *remark, const char *lead)
{
	mark_incomplete(result, json_from_format("line %lld: %s%s", json_get_int(remark, "line", 1), lead,
						 json_get_text(remark, "message", "")));
}

static void set_syntax(json_t *result, const char *judge, json_t *mistake)
{
	json_t *syntax = json_object_get(result, "syntax");

	json_object_set_new(syntax, "valid", json_boolean(!mistake));
	json_set_text(syntax, "checked_by", judge);
	if (!mistake)
		return;
	json_array_append(json_object_get(syntax, "errors"), mistake);
	mark_incomplete(result, json_string("the code has a syntax error"));
}

/* Bash gives no column, and no interpreter gives a place for code that is too deep. The parser may know. */
static void complete_place(json_t *mistake, const json_t *parser_error)
{
	json_int_t parser_line = json_get_int(parser_error, "line", 1);

	if (json_get_int(mistake, "line", 0) < 1)
		json_object_set_new(mistake, "line", json_integer(parser_line));

	bool agree = json_get_int(mistake, "line", 0) == parser_line;
	if (json_get_int(mistake, "column", 0) < 1)
		json_object_set_new(mistake, "column",
				    json_integer(agree ? json_get_int(parser_error, "column", 1) : 1));
}

/* Returns whether the interpreter gave a verdict. */
static bool ask_interpreter(struct validator *validator, const struct language *language, const char *code,
			    size_t length, const struct patience *patience, json_t *result, json_t **mistake)
{
	struct syntax_judge *judge = &validator->judges[language - languages];
	struct error err;

	if (validator->options.syntax == SYNTAX_PARSER)
		return false;
	if (!judge->absence && !judge->interpreter && interpreter_open(language, &judge->interpreter, &err) < 0)
		judge->absence = xstrdup(err.message);
	if (!judge->absence) {
		int r = interpreter_check(judge->interpreter, json_get_text(result, "path", ""), code, length, patience,
					  mistake, &err);

		if (r == 0)
			return true;
		if (r == -ENOEXEC)
			judge->absence = xstrdup(err.message);
	}

	const char *cause = judge->absence ?: err.message;
	json_set_text(json_object_get(result, "syntax"), "note", cause);
	if (!judge->absence || validator->options.syntax == SYNTAX_INTERPRETER)
		mark_incomplete(result, json_from_text(cause));
	return false;
}

static void take_analysis(json_t *result, json_t *analysis)
{
	static const char *const copied[] = { "findings", "findings_omitted", "findings_excepted", "quality" };
	const json_t *error = json_object_get(analysis, "error"), *doubt = json_object_get(analysis, "doubt"), *finding;
	enum risk highest = RISK_NONE, risk;
	struct error unused;
	size_t i;

	for (i = 0; i < COUNT_OF(copied); i++)
		json_object_set(result, copied[i], json_object_get(analysis, copied[i]));
	json_array_foreach (json_object_get(result, "findings"), i, finding)
		if (risk_find(json_get_text(finding, "risk", ""), &risk, &unused) == 0 && risk > highest)
			highest = risk;
	json_set_text(result, "risk", risk_names[highest]);
	if (doubt)
		mark_incomplete_at(result, doubt, "");
	if (error)
		mark_incomplete_at(result, error, "the parser cannot read what the interpreter accepts: ");

	bool complete = !json_get_text(result, "reason", NULL);
	json_object_set_new(result, "complete", json_boolean(complete));
	json_object_set_new(result, "safe", json_boolean(complete && highest < RISK_HIGH));
}

void validator_remember(struct buf *earlier, const struct language *language, const char *code, size_t length)
{
	struct error unused;

	source_decode(language, code ?: "", length, earlier, &unused);
	/* Nothing may run on into the next job's first line. */
	buf_puts(earlier, text_equal(language->name, "javascript") ? "\n;\n" : "\n\n");
}

json_t *validator_check_in(struct validator *validator, struct code_context context, const struct language *language,
			   const char *path, const char *code, size_t length)
{
	const struct validator_options *options = &validator->options;
	struct patience patience = { clock_ms() +
					     1e3 * (options->timeout_s > 0 ? options->timeout_s : DEFAULT_TIMEOUT_S),
				     options->cancel_fd ?: -1 };
	json_auto_t *analysis = NULL, *mistake = NULL;
	AUTO_BUF struct buf text = { 0 };
	struct error err;

	code = code ?: "";
	if (poll(&(struct pollfd){ patience.cancel_fd, POLLIN }, 1, 0) > 0)
		return validator_unread(language, path, "the check was interrupted");
	if (source_check(language, code, length, &err) < 0)
		return validator_unread(language, path, err.message);

	json_t *result = validator_unread(language, path,
					  source_decode(language, code, length, &text, &err) < 0 ? err.message : NULL);

	/* The parser works while the interpreter does. */
	bool asked = reader_ask(&validator->reader, &validator->policy, language, context, buf_text(&text), &patience,
				&err) == 0;
	bool judged = ask_interpreter(validator, language, code, length, &patience, result, &mistake);
	if (!asked || reader_answer(&validator->reader, &patience, &analysis, &err) < 0)
		mark_incomplete(result, json_from_text(err.message));

	json_t *parser_error = json_object_get(analysis, "error");
	if (mistake)
		complete_place(mistake, parser_error);
	if (json_object_get(analysis, "rejection"))
		set_syntax(result, "parser", json_object_get(analysis, "rejection"));
	else if (judged)
		set_syntax(result, "interpreter", mistake);
	else if (parser_error || json_get_bool(analysis, "parsed", false))
		set_syntax(result, "parser", parser_error);
	if (analysis)
		take_analysis(result, analysis);
	return result;
}
