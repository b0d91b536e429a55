/* Preloaded, it stands in for the kernel's driver of /dev/video63, so that OpenCV's own V4L2 code runs.
 * The camera is whoever listens on the socket $WEBCAM: it answers each request for a format, and once it is
 * told to start, sends each frame as a packet after one spare byte. Hanging up unplugs it. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { BUFFERS = 4, LENGTH = 1 << 22 };
static int camera = -1, next;
static void *buffers[BUFFERS];

static int fail(int code) { return errno = code, -1; }

int close(int fd) {
    if (fd == camera) camera = -1;
    return syscall(SYS_close, fd);
}

static int open_camera(void) {
    struct sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path, getenv("WEBCAM"), sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address)) return close(fd), fail(ENOENT);
    return camera = fd;
}

int open(const char *path, int flags, ...) {
    return strcmp(path, "/dev/video63") ? syscall(SYS_openat, AT_FDCWD, path, flags, 0666) : open_camera();
}
int open64(const char *, int, ...) __attribute__((alias("open")));

void *mmap(void *at, size_t length, int rights, int flags, int fd, off_t offset) {
    if (fd < 0 || fd != camera) return (void *)syscall(SYS_mmap, at, length, rights, flags, fd, offset);
    return buffers[offset / LENGTH] = mmap(at, length, rights | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));

static int dequeue(struct v4l2_buffer *buffer) {
    char spare;
    struct iovec parts[] = {{&spare, 1}, {buffers[next], LENGTH}};
    ssize_t size = recvmsg(camera, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_DONTWAIT);
    if (size <= 0) return fail(size && errno == EAGAIN ? EAGAIN : ENODEV);
    buffer->index = next, buffer->length = LENGTH, buffer->bytesused = size - 1;
    next = (next + 1) % BUFFERS;
    return 0;
}

int ioctl(int fd, unsigned long request, void *argument) {
    if (fd != camera) return syscall(SYS_ioctl, fd, request, argument);
    struct v4l2_buffer *buffer = argument;
    struct v4l2_pix_format *format = &((struct v4l2_format *)argument)->fmt.pix;
    switch (request) {
    case VIDIOC_QUERYCAP:
        ((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
    case VIDIOC_S_FMT: /* width, height and fourcc */
        return send(fd, format, 12, MSG_NOSIGNAL) > 0 && recv(fd, format, 12, 0) > 0 ? 0 : fail(ENODEV);
    case VIDIOC_QUERYBUF:
        buffer->length = LENGTH, buffer->m.offset = buffer->index * LENGTH;
        return 0;
    case VIDIOC_STREAMON:
        return send(fd, "", 1, MSG_NOSIGNAL) > 0 ? 0 : fail(ENODEV);
    case VIDIOC_DQBUF:
        return dequeue(buffer);
    case VIDIOC_G_FMT: case VIDIOC_REQBUFS: case VIDIOC_QBUF: case VIDIOC_STREAMOFF:
        return 0;
    default:
        return fail(ENOTTY);
    }
}
