#include <criterion/criterion.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lease.h"

#define WRITERS 4
#define ROUNDS 500

/* A fault here can wait or loop for ever, and Criterion's own timeout may not fire when tests overlap. */
static void set_deadline(void)
{
	alarm(60);
}

TestSuite(file_replace, .init = set_deadline);

static char *listing(const struct scratch *top)
{
	AUTO_STRV struct strv names = { 0 };
	struct buf out = { 0 };
	struct error err;

	cr_assert_eq(folder_list(top->path, &names, &err), 0);
	for (size_t i = 0; i < names.count; i++)
		buf_printf(&out, "%s ", names.items[i]);
	return out.data;
}

Test(file_replace, only_abandoned_drafts_of_that_file_are_swept)
{
	static const char *const planted[] = { "a.1.part",  "a.2.part",	 "a.part",   "a..part",
					       "a.1x.part", "a.1.parts", "b.1.part", "ab.1.part" };
	AUTO_SCRATCH struct scratch top = { 0 };
	struct error err;

	cr_assert_eq(scratch_make(&top, NULL, &err), 0);
	for (size_t i = 0; i < COUNT_OF(planted); i++)
		cr_assert_eq(file_create(top.fd, planted[i], "x", 1, 0600), 0);
	cr_assert(mkfifoat(top.fd, "a.3.part", 0600) == 0 && symlinkat("b.1.part", top.fd, "a.4.part") == 0);
	AUTO_CLOSE int live_fd = openat(top.fd, "a.2.part", O_WRONLY | O_CLOEXEC);
	cr_assert_eq(flock(live_fd, LOCK_EX), 0);

	AUTO_FREE char *path = xasprintf("%s/a", top.path);
	cr_assert_eq(file_replace(path, "new", 3, &err), 0);
	AUTO_FREE char *left = listing(&top);
	cr_expect_str_eq(left, "a a..part a.1.parts a.1x.part a.2.part a.3.part a.4.part a.part ab.1.part b.1.part ");
}

struct writer {
	pthread_t thread;
	const char *path;
	size_t length; /* of its text, every byte of which is this number too */
	int faults;
};

static void *write_and_read(void *argument)
{
	struct writer *writer = argument;
	char text[WRITERS + 2];
	struct error err;

	for (int round = 0; round < ROUNDS; round++) {
		memset(text, (int)writer->length, sizeof text);
		writer->faults += file_replace(writer->path, text, writer->length, &err) < 0;
		ssize_t length = file_peek(AT_FDCWD, writer->path, text, sizeof text);
		writer->faults += length < 1 || text[0] != length || text[length - 1] != length;
	}
	return NULL;
}

/* Threads stand in for two containers that share a folder, in which the process ids are the same. */
Test(file_replace, writers_with_one_process_id_never_mix_their_texts)
{
	AUTO_SCRATCH struct scratch top = { 0 };
	struct writer writers[WRITERS];
	struct error err;

	cr_assert_eq(scratch_make(&top, NULL, &err), 0);
	AUTO_FREE char *path = xasprintf("%s/a", top.path);
	for (size_t i = 0; i < WRITERS; i++) {
		writers[i] = (struct writer){ .path = path, .length = i + 1 };
		cr_assert_eq(pthread_create(&writers[i].thread, NULL, write_and_read, &writers[i]), 0);
	}
	for (size_t i = 0; i < WRITERS; i++) {
		pthread_join(writers[i].thread, NULL);
		cr_expect_eq(writers[i].faults, 0);
	}
	AUTO_FREE char *left = listing(&top);
	cr_expect_str_eq(left, "a ");
}

Test(file_replace, nothing_is_written_through_a_link_in_place_of_the_draft)
{
	AUTO_SCRATCH struct scratch top = { 0 };
	struct error err;
	char text[8];

	cr_assert_eq(scratch_make(&top, NULL, &err), 0);
	AUTO_FREE char *path = xasprintf("%s/a", top.path), *draft = xasprintf("a.%d.part", getpid());
	cr_assert(file_create(top.fd, "decoy", "kept", 4, 0600) == 0 && symlinkat("decoy", top.fd, draft) == 0);

	cr_expect_lt(file_replace(path, "new", 3, &err), 0);
	cr_expect(file_peek(top.fd, "decoy", text, sizeof text) == 4 && memcmp(text, "kept", 4) == 0);
}

static void *write_short_text(void *path)
{
	struct error err;

	return file_replace(path, "new", 3, &err) == 0 ? path : NULL;
}

Test(file_replace, a_draft_abandoned_after_the_sweep_leaves_no_tail)
{
	static const char swept_last[] = "a.99999999.part";
	AUTO_SCRATCH struct scratch top = { 0 };
	struct error err;
	pthread_t thread;
	void *written;
	char text[16];

	cr_assert_eq(scratch_make(&top, NULL, &err), 0);
	AUTO_FREE char *path = xasprintf("%s/a", top.path), *draft = xasprintf("a.%d.part", getpid());
	cr_assert(file_create(top.fd, draft, "much longer", 11, 0600) == 0 &&
		  file_create(top.fd, swept_last, "x", 1, 0600) == 0);
	AUTO_CLOSE int held_fd = openat(top.fd, draft, O_WRONLY | O_CLOEXEC);
	cr_assert_eq(flock(held_fd, LOCK_EX), 0);

	cr_assert_eq(pthread_create(&thread, NULL, write_short_text, path), 0);
	while (faccessat(top.fd, swept_last, F_OK, 0) == 0)
		usleep(1000);
	fd_close(&held_fd);
	cr_assert(pthread_join(thread, &written) == 0 && written);
	cr_expect_eq(file_peek(top.fd, "a", text, sizeof text), 3);
}
