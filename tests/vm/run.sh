#!/bin/bash
# run.sh BUILD ARCHITECTURE-VERSION... boots each kernel for root and for an ordinary user, and
# amd64-6.1 for both again without Landlock. PLAN names the list of tests.
set -eu
build=$1
vm=$build/vm
shift
PATH=$PATH:/usr/sbin:/sbin
# The kernel's self-tests and defences of its own memory are slow to emulate, and no test sees them.
lighter='mitigations=off nokaslr rodata=off init_on_alloc=0 transparent_hugepage=never cryptomgr.notests'

# note_policies DIRECTORY runs the tests here, and each leaves its policies in PROGRAM/TEST/ there.
note_policies() {
    grep '^[a-z]' "$PLAN" | while read -r _ name pattern; do
        printf '%s\n%s\n' "$build/tests/e2e/${name}_test" "$pattern"
    done | POSTERN_TEST_POLICIES=$1 xargs -d '\n' -n 2 -P 4 env >/dev/null 2>&1 || true
}

# A guest has no compiler, so its launchers are built here. POLICIES may name what the tests noted
# in a whole run that has just ended.
collect_policies() {
    noted=${POLICIES:-$vm/noted}
    rm -rf "$vm/policies" "$vm/noted"
    mkdir -p "$vm/policies"
    [ -n "${POLICIES-}" ] || note_policies "$noted"
    grep '^[a-z]' "$PLAN" | while read -r _ name pattern; do
        for test in "$noted/${name}_test"/*; do
            # shellcheck disable=SC2053 # it is a pattern
            [[ ! -d $test || ${test##*/} != $pattern ]] || cp "$test"/* "$vm/policies"
        done
    done
}

# Python is compiled here, which would take a guest minutes.
add_everyday_programs() {
    cp -a "$vm/$1/everyday/." "$vm/$1/network/." "$root"
    mkdir -p "$root/etc/ssl/certs"
    (cd "$root/etc" && touch hosts resolv.conf nsswitch.conf ssl/certs/ca-certificates.crt)
    /usr/bin/python3 -m compileall -qq -s "$root" -p / "$root"/usr/lib/python3.*
    mkdir -p "$root/tests/e2e"
    cp -r tests/e2e/everyday "$root/tests/e2e/"
}

# make_disk ARCHITECTURE MACHINE
make_disk() {
    system=$vm/$1/system root=$vm/$1/root programs=$build
    if [ "$2" != "$(uname -m)" ]; then
        programs=$vm/$1/build
        $MAKE -s vm-programs BUILD="$programs" CC="$2-linux-gnu-gcc" CFLAGS='-O1 -pipe' \
            CPPFLAGS="-idirafter $system/usr/include" LDFLAGS="-L$system/usr/lib/$2-linux-gnu"
    fi
    rm -rf "$root" "$vm/$1/disk"
    cp -a "$system" "$root"
    [ -z "${EVERYDAY-}" ] || add_everyday_programs "$1"
    mkdir -p "$root/proc" "$root/sys" "$root/dev" "$root/run" "$root/launchers" "$root$build/tests/e2e"
    chmod -R a+rX "$root"
    mkdir -p "$root/tmp" && chmod 1777 "$root/tmp"
    printf 'root:x:0:0::/:/bin/sh\ndaemon:x:1:1::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n' \
        >"$root/etc/passwd"
    printf 'root:x:0:\nnogroup:x:65534:\n' >"$root/etc/group"
    cp tests/vm/init.sh "$root/init"
    cp "$PLAN" "$root/plan"
    cp "$programs/postern" "$root$build/"
    cp -r "$programs/tests/programs" "$root$build/tests/"
    cp "$programs"/tests/e2e/*_test "$root$build/tests/e2e/"
    XDG_CACHE_HOME=$build/tests/cache-$(id -u) CC="$build/tests/programs/cached cc" \
        "$build/postern" build --target "$2-linux" \
        --out-dir "$root/launchers" "$vm"/policies/*.policy 2>"$vm/$1/build.log" ||
        { cat "$vm/$1/build.log" >&2 && exit 1; }
    mke2fs -q -t ext4 -O ^has_journal,^metadata_csum -d "$root" "$vm/$1/disk" 1G >/dev/null
    rm -rf "$root"
}

# Writes a program that boots one guest, for tests/run.sh to run like any other.
# make_guest ARCHITECTURE VERSION USER QEMU CONSOLE [no-landlock]
make_guest() {
    name=$1-$2-$3${6:+-$6}
    case " ${GUESTS:-$name} " in *" $name "*) ;; *) return ;; esac
    guest=$build/tests/vm/$name
    cat >"$guest" <<END
#!/bin/sh
timeout --foreground 1500 $4 -accel tcg -m 768 -nodefaults -nic none -display none -serial stdio -no-reboot \\
    -drive file='$vm/$1/disk',format=raw,if=none,id=disk,snapshot=on \\
    -device nvme,drive=disk,serial=1 -kernel '$vm/$1/kernel-$2' \\
    -append 'console=$5 loglevel=1 panic=-1 $lighter${6:+ lsm=} no_timer_check root=/dev/nvme0n1 rootwait rw init=/init build=$build user=$3${6:+ landlock=no}' |
    tee '$guest.console'
grep -aq '^exit status 0' '$guest.console'
END
    chmod +x "$guest"
    guests="$guests $guest"
}

for kernel; do sh tests/vm/fetch.sh "$vm/${kernel%-*}" "$kernel"; done
collect_policies
case "$*" in *amd64*) make_disk amd64 x86_64 ;; esac
case "$*" in *arm64*) make_disk arm64 aarch64 ;; esac

guests=
mkdir -p "$build/tests/vm"
for user in root nobody; do
    for kernel; do
        case $kernel in
        amd64-*) make_guest amd64 "${kernel#*-}" $user qemu-system-x86_64 ttyS0 ;;
        arm64-*) make_guest arm64 "${kernel#*-}" $user \
            'qemu-system-aarch64 -M virt -cpu cortex-a72' ttyAMA0 ;;
        esac
        [ "$kernel" != amd64-6.1 ] || make_guest amd64 6.1 $user qemu-system-x86_64 ttyS0 no-landlock
    done
done
# shellcheck disable=SC2086
exec sh tests/run.sh $guests
