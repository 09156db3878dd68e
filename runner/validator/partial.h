/*
 * Text that is only partly known before the code runs. Each unknown part is a "hole": one byte that UTF-8 never uses,
 * which says where that part comes from. The bytes 0xfa to 0xfe are for each front end's own use.
 */
#pragma once

#include "base/strv.h"
#include "base/text.h"

#define HOLE "\xf5"
#define HOLE_DOWNLOAD "\xf6"
#define HOLE_SOCKET "\xf7"
#define HOLE_FILE "\xf8"   /* the contents of a local file */
#define HOLE_SHELL "\xf9"  /* the output of a shell that takes commands from its input */
#define HOLE_SECRET "\xc0" /* a key file, or the whole environment */
#define HOLE_LOCAL "\xc1"  /* what no user supplies: a setting, an installed program's output, a function's name */
/*
 * Follows a constant that the code cuts or rearranges, and stands alone for one that it decodes. Neither is worked out.
 * Names are hidden so, and such a name is taken for the worst. A path is taken to stay near where it was.
 */
#define HOLE_ALTERED "\xff"
#define HOLES HOLE HOLE_DOWNLOAD HOLE_SOCKET HOLE_FILE HOLE_SHELL HOLE_SECRET HOLE_LOCAL HOLE_ALTERED

/* Stands for the home directory of whoever runs the code. */
#define SOME_HOME "/home/user"

/* Stands for the folder in which it starts, deep enough that a step or two up is still its own. */
#define SOME_FOLDER "/work/some/folder/below"

static inline bool is_known(const char *text)
{
	return !strpbrk(text, HOLES);
}

static inline bool is_hole(char byte)
{
	return byte && strchr(HOLES, byte);
}

/* Whether `word` is in a list with spaces between its words. */
bool word_listed(const char *word, const char *list);

/* Whether `word` matches any of a list of patterns for fnmatch(3) with spaces between them. */
bool word_matches(const char *word, const char *patterns);

/*
 * Appends what the escape at `text`, just after a backslash, stands for in the notation that the three languages
 * share. Returns how many bytes it took, or 0 if that is no such escape. `letters` lists the ones that apply.
 */
size_t escape_decode(struct buf *out, const char *text, const char *letters);
