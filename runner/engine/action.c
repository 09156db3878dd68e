#include "engine/action.h"

#include "base/text.h"

#define OPTIONAL __attribute__((weak))

extern const struct action action_exec OPTIONAL, action_validate OPTIONAL, action_probe OPTIONAL, action_task OPTIONAL,
	action_batch OPTIONAL, action_tool OPTIONAL, action_bench OPTIONAL, action_doctor OPTIONAL;

const struct action *const *action_table(void)
{
	const struct action *const all[] = { &action_exec,  &action_validate, &action_probe, &action_task,
					     &action_batch, &action_tool,     &action_bench, &action_doctor };
	static const struct action *linked[COUNT_OF(all) + 1];

	for (size_t i = 0, count = 0; i < COUNT_OF(all); i++)
		if (all[i])
			linked[count++] = all[i];
	return linked;
}

const struct action *action_named(const char *name)
{
	for (const struct action *const *action = action_table(); *action; action++)
		if (text_equal(name, (*action)->schema.name))
			return *action;
	return NULL;
}
