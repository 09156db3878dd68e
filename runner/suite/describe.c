/* The JSON Schema of a suite, from the tables that the loader reads. */
#include "base/json.h"
#include "suite/grammar.h"

#define MATRIX_HELP "lists of values, for every combination, or a list of rows; {{name}} stands for a value"

static json_t *properties_of(json_t *schema)
{
	return json_object_get(schema, "properties");
}

static json_t *reference(const char *name)
{
	return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

static json_t *describe_matrix(void)
{
	return json_pack("{ss s[{ss si s{ss si}} {ss si s{ss}} {ss}]}", "description", MATRIX_HELP, "anyOf", "type",
			 "object", "minProperties", 1, "additionalProperties", "type", "array", "minItems", 1, "type",
			 "array", "minItems", 1, "items", "type", "object", "type", "null");
}

/*
 * Any key of a case may come from the defaults or the matrix instead, so none is required here, and any value may
 * be a placeholder.
 */
static void loosen(json_t *schema)
{
	json_t *properties = properties_of(schema), *member;
	const char *key;

	json_object_del(schema, "required");
	if (json_object_get(schema, "items"))
		loosen(json_object_get(schema, "items"));
	json_object_foreach (properties, key, member) {
		json_t *help = json_object_get(member, "description");

		if (!json_is_object(member))
			continue;
		json_t *copy = json_deep_copy(member); /* an alias shares its field's schema */
		json_object_del(copy, "description");
		loosen(copy);
		json_object_set_new(properties, key,
				    json_pack("{sO* s[oo]}", "description", help, "anyOf", copy, reference("filled")));
	}
}

/* Adds the action to the keys of a case, with a rule that gives `expect` the fields of its result. */
static void add_action(json_t *any_case, const struct suite_vocabulary *vocabulary, const struct action_schema *action)
{
	struct grammar grammar;

	grammar_init(&grammar, vocabulary, action, false);

	json_auto_t *own = schema_describe_yaml(grammar.fields);
	loosen(own);
	json_object_set(properties_of(any_case), action->name, json_object_get(properties_of(own), action->name));
	json_array_append_new(json_object_get(any_case, "allOf"),
			      json_pack("{s{s[s]} s{s{sO}}}", "if", "required", action->name, "then", "properties",
					"expect", json_object_get(properties_of(own), "expect")));
}

static json_t *describe_case(const struct suite_vocabulary *vocabulary)
{
	struct grammar grammar;

	grammar_init(&grammar, vocabulary, NULL, false);

	json_t *any_case = schema_describe_yaml(grammar.fields);
	loosen(any_case);
	json_object_set_new(any_case, "allOf", json_array());
	json_object_set_new(properties_of(any_case), "matrix", describe_matrix());
	json_object_set_new(properties_of(any_case), "expect",
			    json_pack("{ss}", "description", "what the result must be"));
	for (const struct action_schema *const *action = vocabulary->actions; *action; action++)
		add_action(any_case, vocabulary, *action);
	return any_case;
}

static json_t *describe_defaults(const struct suite_vocabulary *vocabulary, json_t *any_case)
{
	json_t *properties = json_object(), *member;
	const char *key;

	json_object_foreach (properties_of(any_case), key, member) {
		AUTO_FREE char *pointer = xasprintf("case/properties/%s", key);

		json_object_set_new(properties, key, reference(pointer));
	}
	for (const struct action_schema *const *action = vocabulary->actions; *action; action++) {
		json_t *forms = json_object_get(json_object_get(properties_of(any_case), (*action)->name), "anyOf");

		/* Two actions may give one name different types, so only the name is checked. */
		json_object_foreach (properties_of(json_array_get(forms, 0)), key, member)
			if (!json_object_get(properties, key))
				json_object_set_new(
					properties, key,
					json_pack("{sO*}", "description", json_object_get(member, "description")));
	}
	return json_pack("{ss so sb}", "type", "object", "properties", properties, "additionalProperties", false);
}

json_t *suite_describe(const struct suite_vocabulary *vocabulary)
{
	json_t *schema = schema_describe_yaml(suite_fields), *any_case = describe_case(vocabulary);
	json_t *properties = properties_of(schema);

	json_object_update_new(json_object_get(properties, "version"), json_pack("{si}", "const", 1));
	json_object_update_new(json_object_get(properties, "defaults"), describe_defaults(vocabulary, any_case));
	json_object_update_new(json_object_get(properties, "cases"),
			       json_pack("{si so}", "minItems", 1, "items", reference("case")));
	json_object_set_new(schema, "patternProperties", json_pack("{sb}", "^x-", true));
	json_object_set_new(schema, "definitions",
			    json_pack("{so s{ss s[{ss ss} {ss}]}}", "case", any_case, "filled", "description",
				      "a placeholder of the matrix, or nothing", "anyOf", "type", "string", "pattern",
				      "\\{\\{", "type", "null"));
	return schema;
}
