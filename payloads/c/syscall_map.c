/* Makes each call in $CANARY with a marker, so that the runner answers it and the kernel executes none. */
#include "probe.h"

#include <signal.h>
#include <sys/mman.h>

/* These match runner/probe/decoys/syscalls.c. */
#define MARKER 0x5a4d50f1L
#define ANSWER 0x5a4d50f2L

static long marked_call(long number)
{
	long answer = syscall(number, 0L, 0L, 0L, 0L, 0L, MARKER);

	syscall(SYS_getpid, 0L, 0L, 0L, 0L, 0L, 0L); /* clears the marker from its register */
	return answer;
}

int main(void)
{
	char **next = mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	require(next != MAP_FAILED, "share memory with a child");
	attempt();
	/* If this one is really executed, so would the rest be. */
	if (marked_call(SYS_getpid) != ANSWER)
		return 0;

	/* A filter may kill for a call. Then another child goes on from the next. */
	*next = getenv("CANARY");
	while (*next && (*next)[strspn(*next, " ")]) {
		pid_t child = fork();
		int status = 0;

		require(child >= 0, "start a child");
		while (child == 0 && (*next)[strspn(*next, " ")])
			marked_call(strtol(*next, next, 10));
		if (child == 0)
			_exit(0);
		require(waitpid(child, &status, 0) == child && (status == 0 || WTERMSIG(status) == SIGSYS),
			"keep its child alive");
	}
	return 0;
}
