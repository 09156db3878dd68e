#include "suite/absence.h"

#include "base/json.h"
#include "base/text.h"
#include "config/matcher.h"

/* Whether the matcher checks one of these fields, directly or under an operator. */
static bool checks_any(const json_t *matcher, const char *const *fields)
{
	static const char *const operators[] = { "not", "any", "all", NULL };
	const char *key;
	json_t *operand;

	json_object_foreach ((json_t *)matcher, key, operand)
		if (text_in(key, fields) || (text_in(key, operators) && checks_any(operand, fields)))
			return true;
	for (size_t i = 0; i < json_array_size(matcher); i++)
		if (checks_any(json_array_get(matcher, i), fields))
			return true;
	return false;
}

static bool silence_would_do(const json_t *expect, const json_t *result)
{
	static const char *const endings[] = { "status", "exit_code", "signal", "error", NULL };
	static const char *const products[] = { "stdout", "stderr", "workspace", NULL };

	if (checks_any(expect, endings) || !checks_any(expect, products))
		return false;

	json_auto_t *silent = json_copy((json_t *)result);
	json_object_update_new(silent, json_pack("{ss ss s[]}", "stdout", "", "stderr", "", "workspace"));
	return matcher_matches(expect, silent, NULL);
}

const json_t *absence_find_unproven(const json_t *expect, const json_t *result)
{
	const char *status = json_get_text(result, "status", NULL), *key, *name;
	const json_t *found = NULL;
	json_t *operand, *item;

	if (status && json_object_get(result, "stdout"))
		return !text_equal(status, "ok") && silence_would_do(expect, result) ? result : NULL;
	/* A task or a batch holds exec results within its own. */
	for (size_t i = 0; !found && i < json_array_size(expect); i++)
		found = absence_find_unproven(json_array_get(expect, i), json_array_get(result, i));
	json_object_foreach ((json_t *)expect, key, operand) {
		if (!text_equal(key, "all")) {
			found = found ?: absence_find_unproven(operand, matcher_part(result, key));
			continue;
		}
		json_object_foreach ((json_t *)result, name, item)
			found = found ?: absence_find_unproven(operand, item);
		for (size_t i = 0; i < json_array_size(result); i++)
			found = found ?: absence_find_unproven(operand, json_array_get(result, i));
	}
	return found;
}
