#include <criterion/criterion.h>
#include <unistd.h>

#include "base/clock.h"
#include "service/lines.h"

TestSuite(lines, .timeout = 60);

static void take_all(struct lines *lines, struct buf *seen)
{
	const char *line;
	size_t length;
	struct error err;

	for (int outcome;
	     (outcome = lines_next(lines, clock_ms(), &line, &length, &err)) != LINE_LATE && outcome != LINE_END;) {
		cr_assert_geq(outcome, 0);
		buf_printf(seen, "%zu:%.*s ", lines->number, outcome == LINE_READ ? (int)length : 1,
			   outcome == LINE_READ ? line : "!");
	}
}

/* However the bytes are cut into reads, the lines must be the same. */
static void expect_lines(const char *bytes, size_t length, const char *expected)
{
	for (size_t piece = 1; piece <= length; piece++) {
		AUTO_BUF struct buf seen = { 0 };
		int ends[2];

		cr_assert_eq(pipe(ends), 0);

		AUTO_CLOSE int reader = ends[0];
		AUTO_LINES struct lines lines = LINES_INIT(reader, -1);
		lines.longest = 12;
		for (size_t at = 0; at < length; at += piece) {
			cr_assert_gt(write(ends[1], bytes + at, at + piece < length ? piece : length - at), 0);
			take_all(&lines, &seen);
		}
		close(ends[1]);
		take_all(&lines, &seen);
		cr_expect_str_eq(buf_text(&seen), expected, "in pieces of %zu: %s", piece, buf_text(&seen));
	}
}

#define EXPECT_LINES(bytes, expected) expect_lines(bytes, sizeof(bytes) - 1, expected)

Test(lines, blank_lines_marks_and_a_missing_newline)
{
	EXPECT_LINES("\xef\xbb\xbf{}\n\n \r\nx", "1:{} 4:x ");
	EXPECT_LINES("x", "1:x ");
}

Test(lines, each_kind_of_line_end_counts_once)
{
	EXPECT_LINES("a\r\nb\rc\n\r\r\nd\r", "1:a 2:b 3:c 6:d ");
	EXPECT_LINES("{\0\r\0\n\0b\0\r\0c\0", "1:{ 2:b 3:c ");
}

Test(lines, a_long_line_costs_only_itself)
{
	EXPECT_LINES("123456789012\n1234567890123\nz\n12345678901234567890123456", "1:123456789012 2:! 3:z 4:! ");
}

Test(lines, utf16)
{
	EXPECT_LINES("\xff\xfe{\0\x3d\xd8\x00\xde\n\0\x0a\x01", "1:{😀 2:Ċ ");
	EXPECT_LINES("\0{\xd8\x3d\0\n\0z", "1:{\xff 2:z ");
}
