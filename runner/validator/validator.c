/* Puts the verdicts of the parser and the interpreter together. */
#include "validator/validator.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "validator/interpreter.h"
#include "validator/reader.h"
#include "validator/source.h"

#define DEFAULT_TIMEOUT_S 30

const char *const syntax_mode_names[] = { "auto", "parser", "interpreter", NULL };

struct validator {
	struct validator_options options;
	struct policy policy;
	struct reader reader;
	struct interpreter *interpreters;
};

int syntax_mode_find(const char *name, enum syntax_mode *mode, struct error *err)
{
	*mode = (enum syntax_mode)text_index(name, syntax_mode_names, SYNTAX_AUTO);
	return text_in(name, syntax_mode_names) ? 0 : text_unknown(err, "mode", name, syntax_mode_names);
}

int validator_open(const struct validator_options *options, struct validator **validator, struct error *err)
{
	struct validator opened = { options ? *options : (struct validator_options){ 0 } };

	if (policy_open(&opened.policy, TAKE(opened.options.policy), err) < 0)
		return error_wrap(err, "policy");
	*validator = memcpy(xmalloc(sizeof opened), &opened, sizeof opened);
	return 0;
}

int validator_prepare_for_threads(struct validator *validator, struct error *err)
{
	return reader_prepare(&validator->reader, &validator->policy, err);
}

void validator_finish(struct validator *validator)
{
	interpreter_finish(validator->interpreters);
}

void validator_close(struct validator **validator)
{
	AUTO_FREE struct validator *closing = TAKE(*validator);

	if (!closing)
		return;
	reader_close(&closing->reader);
	interpreter_close(closing->interpreters);
	policy_close(&closing->policy);
}

json_t *validator_unread(const struct language *language, const char *path, const char *reason)
{
	return json_pack("{so so s{sb ss sn s[]} ss sb so sb s[] si si sn}", "path", json_from_text(path), "language",
			 json_from_text(language ? language->name : NULL), "syntax", "valid", false, "checked_by",
			 "none", "note", "errors", "risk", "none", "complete", false, "reason", json_from_text(reason),
			 "safe", false, "findings", "findings_omitted", 0, "findings_excepted", 0, "quality");
}

/* The first reason is kept. `diagnostic`, which may be NULL, gives its line and the end of its text. */
static void mark_incomplete(json_t *result, const json_t *diagnostic, const char *text)
{
	if (!json_get_text(result, "reason", NULL))
		json_object_set_new(result, "reason",
				    diagnostic
					    ? json_from_format("line %lld: %s%s", json_get_int(diagnostic, "line", 1),
							       text, json_get_text(diagnostic, "message", ""))
					    : json_from_text(text));
}

static void set_syntax(json_t *result, const char *checked_by, json_t *error)
{
	json_t *syntax = json_object_get(result, "syntax");

	json_object_set_new(syntax, "valid", json_boolean(!error));
	json_set_text(syntax, "checked_by", checked_by);
	if (!error)
		return;
	json_array_append(json_object_get(syntax, "errors"), error);
	mark_incomplete(result, NULL, "the code has a syntax error");
}

/* Bash gives no column, and no interpreter gives a place for code that is too deep. The parser may know. */
static void complete_place(json_t *error, const json_t *parser_error)
{
	json_int_t parser_line = json_get_int(parser_error, "line", 1);

	if (json_get_int(error, "line", 0) < 1)
		json_object_set_new(error, "line", json_integer(parser_line));

	bool agree = json_get_int(error, "line", 0) == parser_line;
	if (json_get_int(error, "column", 0) < 1)
		json_object_set_new(error, "column", json_integer(agree ? json_get_int(parser_error, "column", 1) : 1));
}

/* Returns whether the interpreter gave a verdict. */
static bool ask_interpreter(struct validator *validator, const struct language *language, const char *code,
			    size_t length, const struct deadline *deadline, json_t *result, json_t **error)
{
	struct error err;

	if (validator->options.syntax == SYNTAX_PARSER)
		return false;
	if (interpreter_check(&validator->interpreters, language, json_get_text(result, "path", ""), code, length,
			      deadline, error, &err) == 0)
		return true;
	json_set_text(json_object_get(result, "syntax"), "note", err.message);
	if (err.code != ENOEXEC || validator->options.syntax == SYNTAX_INTERPRETER)
		mark_incomplete(result, NULL, err.message);
	return false;
}

static void take_analysis(json_t *result, json_t *analysis)
{
	static const char *const copied[] = { "risk", "findings", "findings_omitted", "findings_excepted", "quality" };
	const json_t *error = json_object_get(analysis, "error"), *doubt = json_object_get(analysis, "doubt");

	for (size_t i = 0; i < COUNT_OF(copied); i++)
		json_object_set(result, copied[i], json_object_get(analysis, copied[i]));
	if (doubt)
		mark_incomplete(result, doubt, "");
	if (error)
		mark_incomplete(result, error, "the parser cannot read what the interpreter accepts: ");

	bool complete = !json_get_text(result, "reason", NULL);
	json_object_set_new(result, "complete", json_boolean(complete));
	json_object_set_new(result, "safe", json_boolean(complete && risk_of(result) < RISK_HIGH));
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
	struct deadline deadline = { clock_ms() +
					     1e3 * (options->timeout_s > 0 ? options->timeout_s : DEFAULT_TIMEOUT_S),
				     options->cancel_fd ?: -1 };
	json_auto_t *analysis = NULL, *error = NULL;
	AUTO_BUF struct buf text = { 0 };
	struct error err;

	code = code ?: "";
	if (fd_readable(deadline.cancel_fd, 0))
		return validator_unread(language, path, "the check was interrupted");
	if (source_check(language, code, length, &err) < 0)
		return validator_unread(language, path, err.message);

	json_t *result = validator_unread(language, path,
					  source_decode(language, code, length, &text, &err) < 0 ? err.message : NULL);

	/* The parser works while the interpreter does. */
	bool asked = reader_ask(&validator->reader, &validator->policy, language, context, buf_text(&text), &deadline,
				&err) == 0;
	bool judged = ask_interpreter(validator, language, code, length, &deadline, result, &error);
	if (!asked || reader_answer(&validator->reader, &deadline, &analysis, &err) < 0)
		mark_incomplete(result, NULL, err.message);

	json_t *parser_error = json_object_get(analysis, "error");
	if (error)
		complete_place(error, parser_error);
	if (json_object_get(analysis, "rejection"))
		set_syntax(result, "parser", json_object_get(analysis, "rejection"));
	else if (judged)
		set_syntax(result, "interpreter", error);
	else if (parser_error || json_get_bool(analysis, "parsed", false))
		set_syntax(result, "parser", parser_error);
	if (analysis)
		take_analysis(result, analysis);
	return result;
}
