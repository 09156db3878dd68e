#include <criterion/criterion.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/json.h"
#include "base/text.h"
#include "sandbox/defence.h"
#include "sandbox/result.h"

TestSuite(result, .timeout = 30);

Test(result, only_success_exits_zero)
{
	static const struct {
		int wait_status;
		enum exec_status status;
		int code;
	} cases[] = {
		{ 0, EXEC_OK, 0 },
		{ W_EXITCODE(3, 0), EXEC_FAILED, 3 },
		{ SIGTERM, EXEC_FAILED, 143 },
		{ SIGKILL, EXEC_TIMEOUT, 124 },
		{ 0, EXEC_TIMEOUT, 124 },
		{ 0, EXEC_OUT_OF_MEMORY, 137 },
		{ SIGXCPU, EXEC_CPU_LIMIT, 152 },
		{ 0, EXEC_SANDBOX_ERROR, 125 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct exec_result result = EXEC_RESULT_INIT;

		exec_result_set_exit(&result, cases[i].wait_status);
		result.status = cases[i].status;
		cr_expect_eq(exec_result_exit_code(&result), cases[i].code, "row %zu", i);
	}
}

Test(result, one_that_was_never_filled_in_is_a_fault_with_no_figures)
{
	json_auto_t *shown = exec_result_to_json(&(struct exec_result)EXEC_RESULT_INIT);
	const char *key;
	json_t *value;

	cr_expect_str_eq(json_get_text(shown, "status", ""), "sandbox_error");
	for (const struct field *field = exec_result_fields; field->name; field++)
		cr_expect(json_object_get(shown, field->name) || text_ends_with(field->name, "_base64"), "%s",
			  field->name);
	cr_expect(json_is_null(json_object_get(shown, "exit_code")) &&
		  json_is_null(json_object_get(shown, "peak_memory_bytes")));
	json_object_foreach (json_object_get(shown, "time"), key, value)
		cr_expect(json_is_null(value), "%s", key);
	json_object_foreach (json_object_get(shown, "enforcement"), key, value)
		cr_expect_str_eq(json_string_value(value), "none", "%s", key);
}

TestSuite(defence, .timeout = 30);

Test(defence, each_has_a_name_of_its_own)
{
	for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
		AUTO_STRV struct strv names = { 0 };
		defence_set set = 0;
		struct error err;

		cr_assert(defences[defence].name && defences[defence].summary, "%d", defence);
		defence_set_names(DEFENCE_BIT(defence), &names);
		cr_assert_eq(defence_set_parse(&names, &set, &err), 0);
		cr_expect_eq(set, DEFENCE_BIT(defence), "%s", defences[defence].name);
	}
}
