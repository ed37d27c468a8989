#!/bin/sh
# The guest's first process. The kernel's command line sets `build`, `user` and perhaps `landlock`.
export PATH=/usr/bin:/bin:/usr/sbin:/sbin POSTERN_TEST_LAUNCHERS=/launchers
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t securityfs securityfs /sys/kernel/security
mount -t devtmpfs devtmpfs /dev
mkdir -m 1777 /dev/shm
mkdir /dev/pts
mount -t devpts -o ptmxmode=666 devpts /dev/pts
ln -s /proc/self/fd /dev/fd
ln -s /proc/self/fd/0 /dev/stdin
ln -s /proc/self/fd/1 /dev/stdout
ln -s /proc/self/fd/2 /dev/stderr
echo guest >/proc/sys/kernel/hostname
"$build/tests/programs/act" raise-loopback
for module in "/veth-$(uname -r | cut -d . -f 1,2)"/*; do [ ! -e "$module" ] || insmod "$module"; done

status=0
grep -q landlock /sys/kernel/security/lsm && found=yes || found=no
[ "$found" = "${landlock:-yes}" ] || { echo "Landlock: $found, which is the wrong way round"; status=1; }
while read -r who name pattern; do
    [ "$who" = both ] || [ "$who" = "$user" ] || continue
    # These are slow to emulate, and nothing in them depends on the architecture.
    case "$(uname -m) $name" in 'aarch64 scratch' | 'aarch64 namespaces') continue ;; esac
    # qemu translates code anew for each address that it runs at, so random addresses double the
    # time. The tests of a launcher's start-up keep them.
    [ "$name" = launcher ] && addresses= || addresses='setarch -R'
    $addresses chroot --userspec="$user" / "$build/tests/e2e/${name}_test" "$pattern" </dev/null ||
        status=1
    echo "${name}_test ended at $(cut -d ' ' -f 1 /proc/uptime) s"
done </plan
printf '\nexit status %s\n' $status
echo o >/proc/sysrq-trigger
sleep 60
