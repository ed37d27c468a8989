export SHELL=/bin/sh
tmux -S socket -f /dev/null new-session -d \
    'test -t 0 && echo on a terminal >seen; tmux -S socket wait-for -S written; cat'
tmux -S socket wait-for written
tmux -S socket kill-server
cat seen
