/* As kernel.h, for shared memory, terminals and System V objects. */
#ifndef POSTERN_KERNEL_IPC_H
#define POSTERN_KERNEL_IPC_H

#include <stdint.h>

#define S_IFIFO 0010000
#define S_IFSOCK 0140000
#define F_DUPFD_CLOEXEC 1030
#define MFD_CLOEXEC 1
#define TIOCGPTN 0x80045430
#define TIOCGPTPEER 0x5441

#define IPC_PRIVATE 0
#define IPC_CREAT 01000
#define IPC_EXCL 02000
#define IPC_RMID 0
#define IPC_SET 1
#define IPC_STAT 2
#define IPC_INFO 3
#define SHM_LOCK 11
#define SHM_UNLOCK 12
#define SHM_INFO 14
#define GETPID 11
#define SETALL 17

struct ipc_perm {
    int32_t unused_key;
    uint32_t uid, gid, cuid, cgid, mode;
    uint64_t unused[3];
};

struct shmid_ds {
    uint64_t unused_permissions[6], shm_segsz;
    int64_t shm_atime, shm_dtime, shm_ctime;
    int32_t shm_cpid, shm_lpid;
    uint64_t shm_nattch, unused[2];
};

struct shm_info {
    int64_t unused[2], shm_rss, shm_swp, more_unused[2];
};

#endif
