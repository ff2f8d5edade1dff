"""Uses Linux's seccomp to limit a host's system calls. Any other call fails with EPERM."""

import contextlib
import ctypes
import errno
import fcntl
import os
import resource
import socket
import struct
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

# Landlock decides which files these reach. Left out on purpose: sockets, new processes,
# signals to others, ptrace, io_uring, shared memory, links, and every call that
# changes a file's mode, owner, times or attributes, which Landlock does not govern.
_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek _llseek close dup dup2 dup3 pipe pipe2
    sendfile sendfile64 getsockname epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom
    ftruncate ftruncate64 fsync fdatasync getdents getdents64 getcwd chdir fchdir umask
    stat stat64 lstat lstat64 fstat fstat64 newfstatat fstatat64 statx
    access faccessat faccessat2 readlink readlinkat
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap mmap2 munmap mremap mprotect madvise membarrier
    futex futex_time64 set_robust_list set_tid_address rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigreturn rt_sigsuspend sigaltstack
    alarm setitimer getitimer pause restart_syscall
    clock_gettime clock_gettime64 clock_getres clock_getres_time64 gettimeofday time times
    nanosleep clock_nanosleep clock_nanosleep_time64
    select _newselect pselect6 pselect6_time64 poll ppoll ppoll_time64
    getpid getppid gettid getuid geteuid getgid getegid getuid32 geteuid32 getgid32 getegid32
    getrusage getrlimit ugetrlimit getrandom uname exit exit_group
"""
# A process is confined first, and then executes `java`. Landlock lets it execute nothing else.
_FOR_A_JVM = "execve arch_prctl sysinfo getcpu"
# A shared host's subprocesses inherit this filter. Their only sockets come from `socketpair`.
_FOR_A_SHARED_HOST = f"""{_FOR_A_JVM} fork vfork wait4 waitid getpgid getpgrp getsid getgroups
    getresuid getresgid getpriority statfs fstatfs fadvise64 symlink symlinkat eventfd2 sendmsg
    recvmsg shutdown getpeername getsockopt rt_sigtimedwait rt_sigpending splice
    timer_create timer_settime timer_delete close_range"""
# These succeed and do nothing, so that no process can leave the group that is ended with the host.
_IGNORED_CALLS = ("setsid", "setpgid")
_NEW_NAMESPACES_OR_PARENT = 0x7E028080
# The C library falls back on an older call only if the newer one seems not to exist.
_ABSENT = ("clone3", "openat2", "close_range", "copy_file_range")
_NO_ATTRIBUTES = ("listxattr", "llistxattr", "flistxattr")
# Not F_SETOWN or F_SETSIG, with which a pipe sends signals to any process.
_FCNTL = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL)
# SQLite locks its file. A host is alone in its folder, so locking succeeds and does nothing. With
# a real lock on a file that every host may read, one host could pass information to another.
_LOCKING = (fcntl.F_SETLK, fcntl.F_SETLKW)
_SOCKET_TYPE = 0xF
_IOCTL = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
_CLONE_THREAD = 0x10000
_INSTRUCTION_BYTES = 8
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2


class CallRules:
    """A seccomp filter. The template process compiles it once, and each host applies it."""

    def __init__(self, extra_calls: str = "") -> None:
        """Compile a filter that also allows `extra_calls`, a list of names separated by spaces."""
        # Export through a pipe, which the filter fits in. conda's Python has no `memfd_create`.
        reads, writes = os.pipe()
        with open(reads, "rb") as exported:
            with open(writes, "wb") as file:
                _build(extra_calls).export_bpf(file)
            code = exported.read()
        self._code = ctypes.create_string_buffer(code, len(code))
        self._program = struct.pack(
            "HP", len(code) // _INSTRUCTION_BYTES, ctypes.addressof(self._code)
        )
        self._prctl = ctypes.CDLL(None, use_errno=True).prctl

    @classmethod
    def for_jvm(cls, *_: object) -> "CallRules":
        return cls(_FOR_A_JVM)

    @classmethod
    def for_shared(cls, *_: object) -> "CallRules":
        return cls(_FOR_A_SHARED_HOST)

    def close(self) -> None:
        """Do nothing, because a filter holds no file descriptor."""

    def apply(self) -> None:
        if self._prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), self._program):
            raise OSError(ctypes.get_errno(), "seccomp refused the filter")


def _build(extra_calls: str) -> pyseccomp.SyscallFilter:
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    # Build it as a search tree, which is quicker to install and to run. This needs libseccomp 2.5.
    with contextlib.suppress(OSError, AttributeError):
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)

    def add(action: int, name: str, *conditions: Arg) -> None:
        number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
        if number >= 0:  # A negative number means that this processor has no such call.
            rules.add_rule(action, number, *conditions)

    for name in (_ALLOWED + extra_calls).split():
        add(ALLOW, name)
    for name in set(_ABSENT) - {*extra_calls.split()}:
        add(ERRNO(errno.ENOSYS), name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock let O_TRUNC empty a file that was opened only to read.
        add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for name in _NO_ATTRIBUTES:
        add(ERRNO(errno.ENOTSUP), name)
    for command in (*_FCNTL, fcntl.F_GETLK, *_LOCKING):
        for name in ("fcntl", "fcntl64"):
            add(ERRNO(0) if command in _LOCKING else ALLOW, name, Arg(1, EQ, command))
    add(ERRNO(0), "flock")
    # asyncio and Java each make a pair of sockets. A stream socket cannot be reconnected elsewhere.
    is_stream = Arg(1, MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    add(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), is_stream)
    add(ALLOW, "sendto", Arg(4, EQ, 0))
    for request in _IOCTL:
        add(ALLOW, "ioctl", Arg(1, EQ, request))
    if extra_calls == _FOR_A_SHARED_HOST:
        add(ALLOW, "clone", Arg(0, MASKED_EQ, _NEW_NAMESPACES_OR_PARENT, 0))
        add(ALLOW, "fcntl", Arg(1, EQ, fcntl.F_SETFL), Arg(2, MASKED_EQ, os.O_ASYNC, 0))
        add(ERRNO(errno.ENOSYS), "pidfd_open")
        add(ERRNO(0), "utimensat", Arg(1, EQ, 0))  # As `touch` does to a file that it has open.
        for name in ("getxattr", "lgetxattr", "fgetxattr"):
            add(ERRNO(errno.ENOTSUP), name)
        for name in _IGNORED_CALLS:
            add(ERRNO(0), name)
    else:
        add(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # A host may read its own limits, and ask for a deeper stack.
    add(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    add(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(1, EQ, resource.RLIMIT_STACK))
    return rules
