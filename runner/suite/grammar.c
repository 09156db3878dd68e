#include "suite/grammar.h"

#include "config/node.h"
#include "config/reader.h"

const char *const suite_categories[] = { "unit",	 "integration", "escape", "exhaustion",
					 "exfiltration", "performance", NULL };
const char *const suite_severities[] = { "low", "medium", "high", "critical", NULL };
const char *const suite_impacts[] = { "escape", "disclosure", "egress", "exhaustion", "hardening", "function", NULL };

static const char *const promise_lists[] = { "hidden", "protected", "hosts", "denied_hosts", NULL };

const struct field suite_fields[] = {
	{ "version", FIELD_INT, "of this format: 1", .required = true },
	{ "suite", FIELD_TEXT, "the first part of each case's name", .required = true },
	{ "description", FIELD_TEXT, "what the suite is about", .alias = "title" },
	{ "category", FIELD_CHOICE, "of each case that names none", .choices = suite_categories },
	{ "component", FIELD_TEXT, "of each case that names none" },
	{ "tags", FIELD_LIST, "added to those of each case", .item = &field_text },
	{ "requires", FIELD_LIST, "added to those of each case", .item = &field_text },
	{ "defaults", FIELD_MAP, "a partial case that each case builds on" },
	{ "cases", FIELD_LIST, "the cases", .required = true },
	{ 0 },
};

static void init_common(struct grammar *grammar, const struct suite_vocabulary *vocabulary, bool bundled)
{
	const struct field common[GRAMMAR_COMMON_KEYS] = {
		{ "id", FIELD_TEXT, "unique in the suite", .required = true },
		{ "title", FIELD_TEXT, "what holds if the case passes" },
		{ "description", FIELD_TEXT, "more about it" },
		{ "category", FIELD_CHOICE, "the kind of test", .required = true, .choices = suite_categories },
		{ "property", bundled ? FIELD_CHOICE : FIELD_TEXT, "the id of the property that it tests",
		  .choices = vocabulary->properties },
		{ "severity", FIELD_CHOICE, "of a failure", .choices = suite_severities },
		{ "impact", FIELD_CHOICE, "what a failure means, if not what its property says",
		  .choices = suite_impacts },
		{ "cause", FIELD_TEXT, "the id of the cause that a failure is filed under" },
		{ "remedy", FIELD_TEXT, "what to do about a failure" },
		{ "component", FIELD_TEXT, "the part that it tests" },
		{ "tags", FIELD_LIST, "for --tag; `policy` turns it off by default", .item = &field_text },
		{ "requires", FIELD_LIST, "features without which it is skipped", .item = &grammar->requirement },
		{ "alone", FIELD_BOOL, "whether nothing may run beside it" },
		{ "made_from", FIELD_CHOICE, "the list of promises that this template makes cases from",
		  .choices = promise_lists },
		{ "matching", FIELD_LIST, "globs of the items that it is for", .item = &field_text },
		{ "targets", FIELD_LIST, "the kinds of target that it is limited to", .item = &grammar->target },
	};

	grammar->requirement = (struct field){ "requirement", FIELD_CHOICE, .choices = vocabulary->requirements };
	grammar->target = (struct field){ "target", FIELD_CHOICE, .choices = vocabulary->targets };
	for (size_t i = 0; i < COUNT_OF(common); i++)
		grammar->common[i] = common[i];
}

void grammar_init(struct grammar *grammar, const struct suite_vocabulary *vocabulary,
		  const struct action_schema *action, bool bundled)
{
	*grammar = (struct grammar){ .action = action, .fields = { FIELDS_FROM(grammar->common) } };
	init_common(grammar, vocabulary, bundled);
	if (!action)
		return;
	grammar->input[0] = (struct field)FIELDS_FROM(action->input);
	if (fields_find(action->input, "code"))
		grammar->input[1] =
			(struct field){ "file", FIELD_TEXT, "a file that holds the code, from the suite's folder" };
	grammar->fields[1] =
		(struct field){ action->name, FIELD_MAP, "the action", .required = true, .fields = grammar->input };
	grammar->fields[2] =
		(struct field){ "expect", FIELD_MATCHER, "what the result must be", .fields = action->result };
}

const struct action_schema *grammar_action(const struct suite_vocabulary *vocabulary, const char *key)
{
	for (const struct action_schema *const *action = vocabulary->actions; *action; action++)
		if (node_spells(key, (*action)->name))
			return *action;
	return NULL;
}
