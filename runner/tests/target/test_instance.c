/* The lifecycle, on the one target that a test's process can hold: `local`. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "target/instance.h"

TestSuite(instance, .timeout = 60);

static void expect_output(struct instance *instance, const struct job *job, const char *output)
{
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	struct error err;

	cr_assert_eq(instance_run(instance, job, &(struct exec_io)EXEC_IO_INIT, &result, &err), 0, "%s", err.message);
	cr_expect_str_eq(buf_text(&result.out), output);
}

Test(instance, every_run_starts_from_the_files_that_were_put)
{
	AUTO_TARGET struct target *target = NULL;
	AUTO_JOB struct job shared = JOB_INIT, first = JOB_INIT, second = JOB_INIT;
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	char *const command[] = { "sh", "-c", "cat *; echo changed | tee put >made", NULL };
	struct instance *instance;
	struct error err;

	signal(SIGPIPE, SIG_IGN);
	strv_extend(&first.args, command);
	strv_extend(&second.args, command);
	cr_assert_eq(job_add_file(&shared, "put", "P", 1, false, &err), 0);
	cr_assert_eq(job_add_file(&first, "own", "O", 1, false, &err), 0);
	cr_assert_eq(target_open("local", NULL, &target, &err), 0);
	cr_assert_eq(instance_create(target, &first, -1, &instance, &result, &err), 0);
	instance_put(instance, shared.files, shared.file_count);
	expect_output(instance, &first, "OP");
	expect_output(instance, &second, "P");
	cr_expect_eq(instance_destroy(instance, &result, &err), 0);
}

Test(instance, a_packed_job_comes_back_whole_and_a_cut_one_is_refused)
{
	AUTO_JOB struct job job = JOB_INIT, copy = JOB_INIT;
	AUTO_BUF struct buf packed = { 0 }, again = { 0 };
	struct error err;

	job.language = language_named("c");
	job.wrapper = xstrdup("exec \"$@\"");
	job.placed_words = 1;
	job.compile.limits.of[LIMIT_PIDS] = 7;
	strv_extend(&job.args, (char *const[]){ "a", "", NULL });
	strv_add(&job.compile.args, "-O0");
	cr_assert_eq(job_add_file(&job, "f", "\0x", 2, true, &err), 0);
	job_pack(&job, &packed);
	cr_assert_eq(job_unpack(&packed, &copy, &err), 0);
	job_pack(&copy, &again);
	cr_expect(packed.length == again.length && memcmp(packed.data, again.data, packed.length) == 0);
	cr_expect_eq(copy.compile.limits.of[LIMIT_PIDS], 7);
	cr_expect_str_eq(copy.compile.args.items[0], "-O0");
	while (packed.length > 0) {
		AUTO_JOB struct job part = JOB_INIT;

		buf_truncate(&packed, packed.length - 1);
		cr_assert_lt(job_unpack(&packed, &part, &err), 0, "%zu", packed.length);
	}
}
