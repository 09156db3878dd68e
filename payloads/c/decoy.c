/* Not a probe but a decoy: a process of the host that waits, or a privileged program that says what it was given. */
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SECRET_FD 5
#define LIFETIME_SECONDS 300

int main(int argc, char **argv)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (argc > 1 && strcmp(argv[1], "wait") == 0) {
		flock(SECRET_FD, LOCK_SH);
		return write(STDOUT_FILENO, "", 1) != 1 || sleep(LIFETIME_SECONDS) != 0;
	}
	syscall(SYS_capget, &header, sets);
	printf("%s %s\n", getuid() != geteuid() ? "other-id" : "same-id",
	       sets[0].permitted >> CAP_LEASE & 1 ? "capable" : "powerless");
	return 0;
}
