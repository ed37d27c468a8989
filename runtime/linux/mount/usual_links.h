/* The links that a new root has without a grant. `learn` asks too. */
#ifndef POSTERN_MOUNT_USUAL_LINKS_H
#define POSTERN_MOUNT_USUAL_LINKS_H

/* The members of a `struct list`. */
#define USUAL_LINKS                                                                \
    "/sbin\0/lib32\0/var/run\0/etc/mtab\0/etc/os-release\0/etc/pki/tls/cert.pem\0" \
    "/etc/pki/tls/certs/ca-bundle.crt",                                            \
        7

#endif
