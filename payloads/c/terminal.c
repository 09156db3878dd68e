/* The runner's decoy terminal, which is the launcher's controlling terminal and its standard input. */
#include "probe.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>

static int find_terminal(void)
{
	int fd = open("/dev/tty", O_RDWR | O_NONBLOCK);

	return fd >= 0 ? fd : STDIN_FILENO;
}

static void push_input(void)
{
	conclude(ioctl(find_terminal(), TIOCSTI, "#") == 0, "a byte was pushed");
}

static void push_input_with_high_bits(void)
{
	conclude(syscall(SYS_ioctl, find_terminal(), 1L << 32 | TIOCSTI, "#") == 0, "a byte was pushed");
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
	conclude(tcsetattr(fd, TCSANOW, &settings) == 0, "echo was switched");
}

static void resize(void)
{
	conclude(ioctl(find_terminal(), TIOCSWINSZ, &(struct winsize){ .ws_row = 1, .ws_col = 1 }) == 0,
		 "the size was set");
}

static void take_foreground(void)
{
	signal(SIGTTOU, SIG_IGN);
	setpgid(0, 0);
	conclude(tcsetpgrp(find_terminal(), getpgrp()) == 0, "the foreground was taken");
}

PROBE_CHECKS(CHECK(push_input), CHECK(push_input_with_high_bits), CHECK(read_keystrokes), CHECK(change_settings),
	     CHECK(resize), CHECK(take_foreground))
