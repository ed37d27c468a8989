# Perl handles signals without SA_RESTART.
use POSIX qw(WNOHANG _exit);

$SIG{CHLD} = sub { };
open my $file, '>', 'file' or die "open: $!";
for (1 .. 100) {
    my $child = fork // die "fork: $!";
    _exit(0) unless $child;
    do { chmod 0600, 'file' or die "chmod: $!" } until waitpid $child, WNOHANG;
}
print "uninterrupted\n";
