#include <criterion/criterion.h>

#include "target/cloud/ops.h"

#define MARK "@@sandproof-1234 "

TestSuite(transcript, .timeout = 30);

/* Feeds the text in two pieces, and says that the command exited with 0. */
static int read_split(const char *text, size_t split, bool merged, struct exec_result *result)
{
	const struct job job = JOB_INIT;
	const struct remote remote = { .job = &job, .run = "1234", .merged = merged };
	const struct exec_io io = EXEC_IO_INIT;
	__attribute__((cleanup(transcript_free))) struct transcript *transcript = transcript_new(&remote, &io, result);
	struct error err;

	transcript_add(transcript, merged ? 1 : 2, text, split);
	transcript_add(transcript, merged ? 1 : 2, text + split, strlen(text) - split);
	return transcript_end(transcript, (struct ending){ 0 }, &err);
}

Test(transcript, the_last_line_is_found_wherever_the_stream_is_split)
{
	const char *text = "a @@sand b@" MARK "signal 11 0\n";

	for (size_t split = 0; split <= strlen(text); split++) {
		AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;

		cr_assert_eq(read_split(text, split, false, &result), 0);
		cr_assert_str_eq(buf_text(&result.err), "a @@sand b@");
		cr_assert_eq(result.signal, 11);
	}
}

Test(transcript, merged_output_that_is_cut_anywhere_is_a_fault)
{
	const char *whole = "motd\r\n" MARK "stream 1 0\r\nb3V0\r\n" MARK "stream 2 0\nZXJy\n" MARK "exit 10 0\n";

	for (size_t length = 0; length <= strlen(whole); length++) {
		AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
		AUTO_FREE char *text = xstrndup(whole, length);
		int r = read_split(text, 0, true, &result);

		cr_assert_eq(r == 0, length == strlen(whole), "cut after %zu bytes", length);
		if (r == 0)
			cr_assert(result.exit_code == 10 && !strcmp(result.out.data, "out") &&
				  !strcmp(result.err.data, "err"));
	}
}
