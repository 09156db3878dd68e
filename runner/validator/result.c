/* The shape of a result, and what its readers ask of it. */
#include "base/json.h"
#include "validator/rules.h"
#include "validator/validator.h"

static const struct field syntax_error_fields[] = {
	{ "line", FIELD_INT, "from 1" },
	{ "column", FIELD_INT, "in characters, from 1" },
	{ "message", FIELD_TEXT, "what is wrong" },
	{ 0 },
};

static const struct field syntax_fields[] = {
	{ "valid", FIELD_BOOL, "whether the code is well formed" },
	{ "checked_by", FIELD_TEXT, "what decided: interpreter, parser or none" },
	{ "note", FIELD_TEXT, "why the interpreter did not decide" },
	{ "errors", FIELD_LIST, "why it is not",
	  .item = &(const struct field){ "error", FIELD_MAP, .fields = syntax_error_fields } },
	{ 0 },
};

static const struct field finding_fields[] = {
	{ "rule", FIELD_TEXT, "the id of the rule" },
	{ "risk", FIELD_CHOICE, "how dangerous it is", .choices = risk_names },
	{ "line", FIELD_INT, "from 1" },
	{ "column", FIELD_INT, "in characters, from 1" },
	{ "symbol", FIELD_TEXT, "the function or command, by its real name" },
	{ "message", FIELD_TEXT, "what it does" },
	{ "cwe", FIELD_TEXT, "the weakness, as CWE-95" },
	{ "fix", FIELD_TEXT, "what to do instead" },
	{ 0 },
};

static const struct field quality_fields[] = {
	{ "lines", FIELD_INT, "all lines" },
	{ "code_lines", FIELD_INT, "lines that hold code" },
	{ "comment_lines", FIELD_INT, "lines that hold only a comment or a docstring" },
	{ "blank_lines", FIELD_INT, "the other lines" },
	{ "functions", FIELD_INT, "functions and methods" },
	{ "documented_functions", FIELD_INT, "those with a docstring, or a comment just above" },
	{ "undocumented_functions", FIELD_INT, "those with a name and neither" },
	{ "classes", FIELD_INT, "classes" },
	{ "branches", FIELD_INT, "decision points" },
	{ "complexity", FIELD_INT, "cyclomatic complexity of the whole file: 1 + branches" },
	{ "max_complexity", FIELD_INT, "that of the most complex function, or of the top level" },
	{ "max_nesting", FIELD_INT, "the deepest nesting of control statements" },
	{ "longest_function", FIELD_INT, "in lines" },
	{ "undefined_names", FIELD_INT, "names that are read and never defined" },
	{ "has_documentation", FIELD_BOOL, "whether there is any comment or docstring" },
	{ "has_error_handling", FIELD_BOOL, "whether any error is caught or checked" },
	{ "score", FIELD_INT, "from 0 to 100" },
	{ "suggestions", FIELD_LIST, "what would raise the score", .item = &field_text },
	{ 0 },
};

const struct field validator_result_fields[] = {
	{ "path", FIELD_TEXT, "the name of the file" },
	{ "language", FIELD_TEXT, "its language" },
	{ "syntax", FIELD_MAP, "whether it is well formed", .fields = syntax_fields },
	{ "risk", FIELD_CHOICE, "the highest risk of any finding", .choices = risk_names },
	{ "complete", FIELD_BOOL, "whether all of the code was understood" },
	{ "reason", FIELD_TEXT, "why it was not" },
	{ "safe", FIELD_BOOL, "complete, and below high risk" },
	{ "findings", FIELD_LIST, "what the code does that carries a risk",
	  .item = &(const struct field){ "finding", FIELD_MAP, .fields = finding_fields } },
	{ "findings_omitted", FIELD_INT, "how many more there are than are listed" },
	{ "findings_excepted", FIELD_INT, "how many the policy's exceptions took away" },
	{ "quality", FIELD_MAP, "measures of the code", .fields = quality_fields },
	{ 0 },
};

bool validator_accepts(const json_t *result)
{
	return json_get_bool(result, "safe", false) && json_get_bool(json_object_get(result, "syntax"), "valid", false);
}

static void explain_at(const json_t *place, const char *label, struct buf *out)
{
	buf_printf(out, "line %lld, column %lld: %s: %s\n", json_get_int(place, "line", 1),
		   json_get_int(place, "column", 1), label, json_get_text(place, "message", ""));
}

void validator_explain(const json_t *result, struct buf *out)
{
	const json_t *errors = json_object_get(json_object_get(result, "syntax"), "errors");
	const json_t *each;
	size_t i;

	json_array_foreach (errors, i, each)
		explain_at(each, "syntax error", out);
	json_array_foreach (json_object_get(result, "findings"), i, each)
		if (risk_of(each) == RISK_HIGH)
			explain_at(each, json_get_text(each, "rule", ""), out);
	if (!json_get_bool(result, "complete", false) && json_array_size(errors) == 0)
		buf_printf(out, "not fully checked: %s\n", json_get_text(result, "reason", "no reason was given"));
}
