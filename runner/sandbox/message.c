#include "sandbox/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union passed_descriptor {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

int message_pair(int ends[2])
{
	return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
}

int message_send(int fd, const void *record, size_t size, int passed_fd)
{
	union passed_descriptor passed = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ (void *)record, size }, .msg_iovlen = 1 };

	if (passed_fd >= 0) {
		memcpy(passed.space + CMSG_LEN(0), &passed_fd, sizeof passed_fd);
		message.msg_control = &passed;
		message.msg_controllen = sizeof passed;
	}
	return sendmsg(fd, &message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

int message_receive(int fd, void *record, size_t size, int *passed_fd)
{
	union passed_descriptor passed = { 0 };
	struct msghdr message = { .msg_iov = &(struct iovec){ record, size }, .msg_iovlen = 1 };
	ssize_t got;

	if (passed_fd) {
		*passed_fd = -1;
		message.msg_control = &passed;
		message.msg_controllen = sizeof passed;
	}
	/* A peer that ends without reading our record causes one ECONNRESET, ahead of what it sent. */
	do
		got = recvmsg(fd, &message, MSG_CMSG_CLOEXEC);
	while (got < 0 && (errno == EINTR || errno == ECONNRESET));
	if (passed_fd && got > 0 && CMSG_FIRSTHDR(&message))
		memcpy(passed_fd, passed.space + CMSG_LEN(0), sizeof *passed_fd);
	if (passed_fd && got > 0 && message.msg_flags & MSG_CTRUNC) {
		errno = EMFILE;
		return -1;
	}
	if (got >= 0 && (size_t)got != size)
		errno = got == 0 ? EPIPE : EPROTO;
	return got >= 0 && (size_t)got == size ? 0 : -1;
}
