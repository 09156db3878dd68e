#include <criterion/criterion.h>

#include "base/text.h"
#include "report/console.h"
#include "report/page/shown.h"

TestSuite(console, .timeout = 30);

Test(console, progress_fits_the_terminal_and_splits_no_character)
{
	const struct progress progress = { 5, 10, 2, 1, 3000, "suite/\xe6\x97\xa5\xe6\x9c\xac\xe8\xaa\x9e" };

	for (int width = 1; width < 80; width++) {
		AUTO_BUF struct buf erased = { 0 }, line = { 0 };

		console_erase(&erased);
		console_progress(&line, &(struct console){ .width = width }, &progress);
		cr_assert_lt(line.length - erased.length, (size_t)width);
		cr_assert(utf8_valid(line.data, line.length), "at width %d", width);
	}
}

Test(console, progress_shows_the_share_done_and_what_went_wrong)
{
	AUTO_BUF struct buf line = { 0 };

	console_progress(&line, &(struct console){ 0 }, &(struct progress){ 5, 10, 2, 1, 3000, "a/\033b" });
	cr_assert_str_eq(line.data, "\r\033[K[==========          ] 5/10, 2 failed, 1 in error  3 s  a/\\x1bb");
}

Test(console, a_case_is_one_line_and_coloured_only_on_request)
{
	json_auto_t *record = json_pack("{s:s, s:s, s:s, s:s, s:f}", "suite", "fs", "id", "a\nb", "outcome", "fail",
					"verdict", "breached", "duration_ms", 12.0);
	AUTO_BUF struct buf plain = { 0 }, coloured = { 0 };

	console_case(&plain, &(struct console){ .verbose = true }, record);
	console_case(&coloured, &(struct console){ .colour = true, .verbose = true }, record);
	cr_assert_str_eq(plain.data, "FAIL  fs/a\\nb  (breached, 12 ms)\n");
	cr_assert(text_starts_with(coloured.data, "\033[1;31mFAIL \033[0m"));
}

Test(console, a_remedy_is_folded_to_the_terminal_and_stays_inert)
{
	json_auto_t *results = json_pack("{s:[{s:s, s:s}]}", "causes", "title", "Wrong", "remedy",
					 "123456789 123456789 123456789 123456789 ::error::owned");
	AUTO_BUF struct buf text = { 0 };

	console_finish(&text, &(struct console){ .width = 60 }, results);
	cr_assert(strstr(text.data, "fix: 123456789 123456789 123456789 123456789\n                 "), "%s",
		  text.data);
	cr_assert(strstr(text.data, "owned") && !strstr(text.data, " ::error"), "%s", text.data);
}

Test(console, long_text_is_cut_between_characters_and_says_so)
{
	AUTO_BUF struct buf line = { 0 };

	shown_line(&line, "ab\xc3\xa9!", 5, 3);
	cr_assert_str_eq(line.data, "ab... (3 more bytes)");
}

Test(console, a_share_is_never_rounded_up_to_all)
{
	cr_assert_str_eq(shown_share(9999, 10000).text, "99.9%");
	cr_assert_str_eq(shown_share(3, 3).text, "100.0%");
	cr_assert_str_eq(shown_share(0, 0).text, "-");
}
