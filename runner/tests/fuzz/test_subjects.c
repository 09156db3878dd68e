/* A short, repeatable run of what ci/fuzz does at length: each seed as it is, and then damaged at random. */
#include <criterion/criterion.h>
#include <glob.h>

#include "base/file.h"
#include "base/units.h"
#include "subjects.h"

#define ROUNDS 400
#define MOST_EDITS 4
#define LONGEST_PIECE 24

TestSuite(subjects, .timeout = 240);

static size_t below(unsigned *seed, size_t bound)
{
	return bound ? (size_t)rand_r(seed) % bound : 0;
}

/* Replaces a piece by nothing, by another piece, or by a character that means something to a parser. */
static void damage(struct buf *text, unsigned *seed)
{
	static const char marks[] = "{}[]():,&*!|>'\"#%`$=\\\n\r\t -0\xff";
	size_t at = below(seed, text->length), from = below(seed, text->length);
	size_t cut = below(seed, 2) * below(seed, LONGEST_PIECE), copied = below(seed, LONGEST_PIECE);
	struct buf damaged = { 0 };

	buf_append(&damaged, text->data, at);
	if (below(seed, 2))
		buf_putc(&damaged, marks[below(seed, sizeof marks)]);
	else
		buf_append(&damaged, text->data + from, from + copied < text->length ? copied : 0);
	if (at + cut < text->length)
		buf_append(&damaged, text->data + at + cut, text->length - at - cut);
	buf_free(text);
	*text = damaged;
}

static void find_seeds(const struct subject *subject, struct strv *paths)
{
	AUTO_STRV struct strv patterns = { 0 };

	strv_split(&patterns, subject->seeds, " ");
	for (size_t i = 0; i < patterns.count; i++) {
		AUTO_FREE char *pattern = xasprintf("%s/%s", SOURCE_ROOT, patterns.items[i]);
		glob_t found;

		if (glob(pattern, 0, NULL, &found) == 0)
			strv_extend(paths, found.gl_pathv);
		globfree(&found);
	}
}

Test(subjects, keep_their_properties_on_damaged_seeds)
{
	for (const struct subject *subject = subjects; subject->name; subject++) {
		AUTO_STRV struct strv paths = { 0 };
		unsigned seed = 1;

		find_seeds(subject, &paths);
		cr_assert_gt(paths.count, 0, "%s has no seed", subject->name);
		for (size_t round = 0; round < ROUNDS; round++) {
			AUTO_BUF struct buf text = { 0 };
			struct error err;

			if (file_read(paths.items[round % paths.count], MIB, &text, &err) < 0)
				cr_assert_fail("%s", err.message);
			for (size_t edits = round < paths.count ? 0 : 1 + below(&seed, MOST_EDITS); edits > 0; edits--)
				damage(&text, &seed);
			subject->feed(buf_text(&text), text.length);
		}
	}
}
