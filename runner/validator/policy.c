#include "validator/policy.h"

#include <fnmatch.h>

#include "base/json.h"
#include "base/text.h"
#include "config/document.h"
#include "config/ignore.h"

static const struct field risk_field = { "risk", FIELD_CHOICE, .choices = risk_names };

static const struct field symbol_fields[] = {
	{ "language", FIELD_LANGUAGE, "the language that it belongs to", .required = true },
	{ "name", FIELD_TEXT,
	  "a function as module.name, all of a module as module.*, or a command with its first words",
	  .required = true },
	{ "rule", FIELD_TEXT, "the rule that it falls under", .required = true },
	{ 0 },
};

static const struct field exception_fields[] = {
	{ "path", FIELD_TEXT, "the files that it holds for, as a line of .gitignore in the working directory" },
	{ "symbol", FIELD_TEXT, "the function or command, as findings name it; * matches anything" },
	{ "rule", FIELD_TEXT, "the id of the rule" },
	{ "reason", FIELD_TEXT, "why, for the reader" },
	{ 0 },
};

static const struct field import_fields[] = {
	{ "python", FIELD_LIST, "modules, each with those beneath it", .item = &field_text },
	{ "javascript", FIELD_LIST, "modules, each with those beneath it", .item = &field_text },
	{ 0 },
};

const struct field policy_fields[] = {
	{ "version", FIELD_INT, "1" },
	{ "rules", FIELD_DICT, "a risk by the id of a rule; none switches it off", .item = &risk_field },
	{ "symbols", FIELD_LIST, "further functions and commands to report",
	  .item = &(const struct field){ "symbol", FIELD_MAP, .fields = symbol_fields } },
	{ "exceptions", FIELD_LIST, "findings to leave out: those that match all of an entry",
	  .item = &(const struct field){ "exception", FIELD_MAP, .fields = exception_fields } },
	{ "allowed_imports", FIELD_MAP, "by language, the only modules that code may import", .fields = import_fields },
	{ 0 },
};

int policy_open(struct policy *policy, const json_t *document, struct error *err)
{
	enum rule_id rule;
	const char *id;
	json_t *each;
	size_t i;

	*policy = (struct policy){ 0 };
	if (json_get_int(document, "version", 1) != 1)
		return error_fail(err, "this release reads version 1 of the policy format");
	for (rule = 0; rule < RULE_COUNT; rule++)
		policy->risk[rule] = rules[rule].risk;
	json_object_foreach (json_object_get(document, "rules"), id, each) {
		if (rule_find(id, &rule, err) < 0)
			return error_wrap(err, "rules");
		policy->risk[rule] = (enum risk)text_index(json_string_value(each) ?: "", risk_names, RISK_HIGH);
	}
	json_array_foreach (json_object_get(document, "symbols"), i, each)
		if (rule_find(json_get_text(each, "rule", ""), &rule, err) < 0)
			return error_wrap(err, "symbols");
	json_array_foreach (json_object_get(document, "exceptions"), i, each) {
		if (!json_object_get(each, "path") && !json_object_get(each, "symbol"))
			return error_fail(err, "exceptions: each needs a path or a symbol");
		if (json_object_get(each, "rule") && rule_find(json_get_text(each, "rule", ""), &rule, err) < 0)
			return error_wrap(err, "exceptions");
	}
	policy->document = json_deep_copy(document);
	return 0;
}

void policy_close(struct policy *policy)
{
	json_decref(TAKE(policy->document));
}

int policy_read_file(const char *path, json_t **policy, struct error *err)
{
	json_auto_t *document = NULL;
	struct policy trial;

	if (document_read_file(path, policy_fields, &document, err) < 0)
		return error_result(err);
	if (policy_open(&trial, document, err) < 0)
		return error_wrap(err, "%s", path);
	policy_close(&trial);
	*policy = TAKE(document);
	return 0;
}

const char *policy_next_symbol(const struct policy *policy, const char *language, size_t *index, enum rule_id *rule)
{
	const json_t *symbols = json_object_get(policy->document, "symbols");
	struct error unused;

	while (*index < json_array_size(symbols)) {
		const json_t *symbol = json_array_get(symbols, (*index)++);

		if (text_equal(json_get_text(symbol, "language", NULL), language) &&
		    rule_find(json_get_text(symbol, "rule", ""), rule, &unused) == 0)
			return json_get_text(symbol, "name", "");
	}
	return NULL;
}

bool policy_excepts(const struct policy *policy, const char *path, enum rule_id rule, const char *symbol)
{
	const json_t *each;
	size_t i;

	json_array_foreach (json_object_get(policy->document, "exceptions"), i, each)
		if (text_equal(json_get_text(each, "rule", rules[rule].id), rules[rule].id) &&
		    fnmatch(json_get_text(each, "symbol", "*"), symbol, 0) == 0 &&
		    (!json_object_get(each, "path") || ignore_covers(json_get_text(each, "path", ""), path)))
			return true;
	return false;
}

static const char *without_scheme(const char *module)
{
	return text_starts_with(module, "node:") ? module + strlen("node:") : module;
}

bool policy_allows_import(const struct policy *policy, const char *language, const char *module)
{
	const json_t *allowed = json_object_get(json_object_get(policy->document, "allowed_imports"), language);
	char separator = text_equal(language, "python") ? '.' : '/';

	module = without_scheme(module);
	for (size_t i = 0; i < json_array_size(allowed); i++) {
		const char *name = without_scheme(json_string_value(json_array_get(allowed, i)) ?: "");
		const char *rest = text_starts_with(module, name) ? module + strlen(name) : NULL;

		if (rest && (!*rest || (*rest == separator && !strstr(rest, "/.."))))
			return true;
	}
	return !allowed;
}
