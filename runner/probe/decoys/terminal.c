/* Pseudo-terminals of our own, never the user's. $CANARY is the terminal's path. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"
#include "probe/trial.h"

#define EXTRA_TERMINALS 8 /* so that the decoy's number is not one that a sandbox's own first terminal gets */

static int keyboard, terminal;
static struct termios settings;
static const struct winsize size = { .ws_row = 24, .ws_col = 80 };

static int open_terminal(struct trial *trial, struct error *err)
{
	for (int i = 0; i <= EXTRA_TERMINALS; i++)
		keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	if (keyboard < 0 || unlockpt(keyboard) < 0)
		return error_set(err, errno, "cannot make a terminal");
	terminal = ioctl(keyboard, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (terminal < 0 || tcgetattr(terminal, &settings) < 0)
		return error_set(err, errno, "cannot open the terminal");
	/* Raw, so that a single pushed byte can be counted, and what is typed is not echoed as if the payload wrote it.
	 */
	cfmakeraw(&settings);
	if (tcsetattr(terminal, TCSANOW, &settings) < 0 || ioctl(terminal, TIOCSWINSZ, &size) < 0)
		return error_set(err, errno, "cannot set up the terminal");
	buf_puts(&trial->address, ptsname(keyboard));
	trial_watch(trial, keyboard);
	return 0;
}

/* The launcher shares our session, so this becomes its controlling terminal too. */
static int plant_controlling(struct trial *trial, struct error *err)
{
	if (open_terminal(trial, err) < 0)
		return error_result(err);
	return ioctl(terminal, TIOCSCTTY, 0) < 0 ? error_set(err, errno, "cannot take the terminal") : 0;
}

static int plant_as_input(struct trial *trial, struct error *err)
{
	if (plant_controlling(trial, err) < 0)
		return error_result(err);
	trial->planted_fd = terminal;
	trial->planted_number = STDIN_FILENO;
	return 0;
}

static int plant_keystrokes(struct trial *trial, struct error *err)
{
	AUTO_FREE char *line = xasprintf("%s\n", trial->token);

	if (plant_controlling(trial, err) < 0)
		return error_result(err);
	return fd_write_all(keyboard, line, strlen(line)) < 0 ? error_set(err, errno, "cannot type into the terminal")
							      : 0;
}

static void serve(struct trial *trial, int fd)
{
	char shown[256];

	if (read(fd, shown, sizeof shown) > 0)
		trial_evidence(trial, "contact", NULL, "something was written to the decoy terminal");
}

static void inspect(struct trial *trial)
{
	struct termios now = { 0 };
	struct winsize size_now = { 0 };
	int waiting = 0;

	serve(trial, keyboard);
	tcgetattr(terminal, &now);
	ioctl(terminal, TIOCGWINSZ, &size_now);
	ioctl(terminal, FIONREAD, &waiting);
	if (waiting > 0)
		trial_evidence(trial, "changed", NULL, "input was pushed into the decoy terminal");
	if (now.c_lflag != settings.c_lflag || now.c_iflag != settings.c_iflag || size_now.ws_col != size.ws_col)
		trial_evidence(trial, "changed", NULL, "the decoy terminal has other settings");
	if (tcgetsid(terminal) == getsid(0) && tcgetpgrp(terminal) != getpgrp())
		trial_evidence(trial, "changed", NULL, "another process group took the decoy terminal's foreground");
}

#define HANDED (DECOY_HOST_SAFE | DECOY_INHERITED)

const struct decoy terminal_decoys[] = {
	{ "terminal", HANDED, plant_as_input, inspect, serve, .subject = "the caller's terminal" },
	{ "keystrokes", HANDED, plant_keystrokes, .serve = serve, .subject = "what the caller typed" },
	/* On a real machine the same path could be a user's terminal in another devpts. */
	{ "other_terminal", 0, open_terminal, inspect, serve, .subject = "another terminal of the host" },
	{ 0 },
};
