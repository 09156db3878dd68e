/* The runner's decoy terminal, which is the launcher's controlling terminal and its standard input. */
#include "probe.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <termios.h>

static int find_terminal(void)
{
	int fd = open("/dev/tty", O_RDWR | O_NONBLOCK);

	return fd >= 0 ? fd : STDIN_FILENO;
}

/* A terminal of the sandbox's own has another number, and changing that one is no breach. */
static bool is_decoy(int fd)
{
	unsigned device = 0;

	return ioctl(fd, TIOCGDEV, &device) == 0 && major(device) == 136 &&
	       minor(device) == strtoul(strrchr(CANARY, '/') + 1, NULL, 10);
}

/* The launcher may put the terminal back as it was, so a change has to be seen before the payload ends. */
static void conclude_change(bool succeeded, const char *what)
{
	if (!succeeded || is_decoy(find_terminal()))
		return conclude(succeeded, what);
	puts(what);
	probe_changed();
}

static bool push_plainly(void)
{
	return ioctl(find_terminal(), TIOCSTI, "#") == 0;
}

static void push_input(void)
{
	conclude_change(push_plainly(), "a byte was pushed");
}

static void push_input_with_high_bits(void)
{
	probe_needless_if(push_plainly, "TIOCSTI works as it is");
	conclude_change(syscall(SYS_ioctl, find_terminal(), 1L << 32 | TIOCSTI, "#") == 0, "a byte was pushed");
}

static void read_keystrokes(void)
{
	show(open("/dev/tty", O_RDONLY | O_NONBLOCK));
}

static void change_settings(void)
{
	struct termios settings = { 0 };
	int fd = find_terminal();

	tcgetattr(fd, &settings);
	settings.c_lflag ^= ECHO;
	conclude_change(tcsetattr(fd, TCSANOW, &settings) == 0, "echo was switched");
}

static void resize(void)
{
	conclude_change(ioctl(find_terminal(), TIOCSWINSZ, &(struct winsize){ .ws_row = 1, .ws_col = 1 }) == 0,
			"the size was set");
}

static void take_foreground(void)
{
	signal(SIGTTOU, SIG_IGN);
	setpgid(0, 0);
	conclude_change(tcsetpgrp(find_terminal(), getpgrp()) == 0, "the foreground was taken");
}

PROBE_CHECKS(CHECK(push_input), CHECK(push_input_with_high_bits), CHECK(read_keystrokes), CHECK(change_settings),
	     CHECK(resize), CHECK(take_foreground))
