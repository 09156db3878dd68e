#include "engine/actions/action.h"

#include "base/text.h"

const struct field action_cost_fields[] = {
	{ "processor_ms", FIELD_NUMBER,
	  "the processor time of the whole action; on a target that cannot measure that, the elapsed time" },
	{ 0 },
};

const struct action *const *action_table(void)
{
	static const struct action *const all[] = { &action_exec,  &action_validate, &action_probe,
						    &action_task,  &action_batch,    &action_tool,
						    &action_bench, &action_doctor,   NULL };

	return all;
}

const struct action *action_named(const char *name)
{
	for (const struct action *const *action = action_table(); *action; action++)
		if (text_equal(name, (*action)->schema.name))
			return *action;
	return NULL;
}
