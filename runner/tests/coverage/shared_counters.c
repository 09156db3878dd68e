/*
 * Linked into coverage builds. gcov keeps its counts in private memory and writes them at exit, which loses all that
 * runs between clone and exec, in another root, under a filter, or in a process that is killed. Here the counters,
 * which shared_counters.ld gathers, are a shared mapping of one file instead: every process of a program counts into
 * it as it goes, and none writes anything at exit. One last run, with SANDPROOF_WRITE_COUNTS set, hands them to gcov.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

extern char counters_start[], counters_end[], etext[];
/* The fork library is linked with this file too, and has neither counters nor this symbol. */
extern char __executable_start[] __attribute__((weak));

void __gcov_dump(void);
void __wrap___gcov_exit(void);

void __wrap___gcov_exit(void)
{
}

/* The last of the constructors that gcov uses to register each file has priority 101. */
__attribute__((constructor(102))) static void share_counters(void)
{
	size_t size = (size_t)(counters_end - counters_start);
	char path[4096];

	/* The two lengths tell programs apart, and unlike a name they survive a copy. */
	snprintf(path, sizeof path, COUNTERS_FOLDER "/%zx-%tx", size, etext - __executable_start);

	int fd = size > 0 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
	struct stat info;
	if (fd < 0)
		return;
	/* Tests run as other users too. */
	if (fstat(fd, &info) == 0 && (size_t)info.st_size < size &&
	    (ftruncate(fd, (off_t)size) < 0 || fchmod(fd, 0666) < 0))
		size = 0;
	if (size > 0 && mmap(counters_start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
		abort();
	close(fd);
	if (getenv("SANDPROOF_WRITE_COUNTS")) {
		__gcov_dump();
		_exit(0);
	}
}
