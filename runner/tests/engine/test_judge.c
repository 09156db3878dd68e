#include <criterion/criterion.h>

#include "base/json.h"
#include "base/text.h"
#include "engine/judge.h"
#include "target/kind.h"

TestSuite(judge, .timeout = 120);

static int break_down(struct instance *instance, const struct job *job, const struct exec_io *io,
		      struct exec_result *result, struct error *err)
{
	return error_fail(err, "no sandbox today");
}

static json_t *judge_with(const char *expect)
{
	static const struct target_kind broken = { .name = "broken", .run = break_down };

	json_auto_t *definition = json_pack("{ss s{s[s]} so}", "action", "exec", "input", "argv", "true", "expect",
					    json_loads(expect, 0, NULL));
	struct target target = { .kind = &broken, .name = "broken" };

	return judge_case(&(struct action_context){ .target = &target,
						    .host = &(struct host){ 0 },
						    .settings = RUN_SETTINGS_INIT,
						    .cancel_fd = -1 },
			  definition);
}

Test(judge, a_fault_of_the_sandbox_is_an_error_unless_it_is_expected_by_name)
{
	static const char *const rows[][2] = {
		{ "{\"status\": \"ok\"}", "error" },
		{ "{\"status\": {\"not\": \"ok\"}}", "error" },
		{ "{\"status\": {\"not\": \"sandbox_error\"}}", "error" },
		{ "{\"stdout\": \"\"}", "error" },
		{ "{\"status\": \"sandbox_error\"}", "pass" },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		json_auto_t *record = judge_with(rows[i][0]);

		cr_expect_str_eq(json_get_text(record, "outcome", ""), rows[i][1], "%s", rows[i][0]);
		if (text_equal(rows[i][1], "error"))
			cr_expect_str_eq(json_get_text(record, "reason", ""), "no sandbox today");
	}
}
