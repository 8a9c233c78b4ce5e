/* Preloaded into weir by the tests, to fail one call and to record what has reached the disk.
 *
 *   FAULT_KIND     write, sync, entry (rename, remove or make), or allocation
 *   FAULT_NUMBER   which call of that kind, from 1
 *   FAULT_EFFECT   fail, or crash: end the process instead of making the call
 *   FAULT_RECORD   a folder. It gets `fired` if the fault happens, and for each inode N:
 *                    synced-N   a file's bytes, or a folder's entries, when it was last synced
 *                    kept-N     a link to a file that has lost its name
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define CRASH_STATUS 99

/* glibc names its parameters otherwise. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static const char *record_path(char path[PATH_MAX], const char *stem, unsigned long inode)
{
    snprintf(path, PATH_MAX, inode ? "%s/%s-%lu" : "%s/%s", getenv("FAULT_RECORD"), stem, inode);
    return path;
}

static int create_record(const char *stem, unsigned long inode)
{
    char path[PATH_MAX];
    return open(record_path(path, stem, inode), O_WRONLY | O_CREAT | O_TRUNC, 0600);
}

static bool must_fail(const char *kind, int cause)
{
    static atomic_long count;
    const char *wanted = getenv("FAULT_KIND"), *number = getenv("FAULT_NUMBER"),
               *effect = getenv("FAULT_EFFECT");
    if (!wanted || !number || !effect || strcmp(wanted, kind) != 0) return false;
    if (++count != strtol(number, NULL, 10)) return false;
    close(create_record("fired", 0));
    if (strcmp(effect, "crash") == 0) _exit(CRASH_STATUS);
    errno = cause;
    return true;
}

static bool is_file(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

EXPORTED ssize_t write(int fd, const void *bytes, size_t size)
{
    /* Half gets through first, as on a disk that fills up. */
    if (is_file(fd) && must_fail("write", ENOSPC)) {
        syscall(SYS_write, fd, bytes, size / 2);
        return -1;
    }
    return syscall(SYS_write, fd, bytes, size);
}

EXPORTED ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    return must_fail("write", ENOSPC) ? -1 : syscall(SYS_pwrite64, fd, bytes, size, offset);
}

static void record_entries(const char *path, int record)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) == 0)
            dprintf(record, "%lu %d %s\n", status.st_ino, S_ISDIR(status.st_mode), entry->d_name);
    }
    if (folder) closedir(folder);
}

/* It only records, so the tests do not wait for a disk. */
EXPORTED int fsync(int fd)
{
    if (must_fail("sync", EIO)) return -1;
    struct stat status;
    if (fstat(fd, &status) != 0) return -1;
    char path[PATH_MAX], partial[PATH_MAX];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    int record = create_record("partial", status.st_ino);
    if (S_ISDIR(status.st_mode)) {
        record_entries(path, record);
    } else {
        int from = open(path, O_RDONLY);
        sendfile(record, from, NULL, (size_t)status.st_size);
        close(from);
    }
    close(record);
    return (int)syscall(SYS_renameat2, AT_FDCWD, record_path(partial, "partial", status.st_ino),
                        AT_FDCWD, record_path(path, "synced", status.st_ino), 0);
}

EXPORTED int fdatasync(int fd)
{
    return fsync(fd);
}

static void keep(int folder, const char *name)
{
    struct stat status;
    char path[PATH_MAX];
    if (fstatat(folder, name, &status, 0) == 0)
        linkat(folder, name, AT_FDCWD, record_path(path, "kept", status.st_ino), 0);
}

EXPORTED int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    if (must_fail("entry", EIO)) return -1;
    keep(to_folder, to);
    return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

EXPORTED int rename(const char *from, const char *to)
{
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

EXPORTED int unlinkat(int folder, const char *name, int flags)
{
    if (must_fail("entry", EIO)) return -1;
    keep(folder, name);
    return (int)syscall(SYS_unlinkat, folder, name, flags);
}

EXPORTED int unlink(const char *path)
{
    return unlinkat(AT_FDCWD, path, 0);
}

EXPORTED int mkdir(const char *path, mode_t mode)
{
    return must_fail("entry", ENOSPC) ? -1 : (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}

/* All of weir's counted memory comes through here. */
EXPORTED void *realloc(void *block, size_t size)
{
    static void *(*_Atomic next)(void *, size_t);
    if (!next) next = (void *(*)(void *, size_t))dlsym(RTLD_NEXT, "realloc");
    return must_fail("allocation", ENOMEM) ? NULL : next(block, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
