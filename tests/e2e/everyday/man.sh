mkdir -p pages/man1
printf '.TH ANSWER 1\n.SH NAME\nanswer \\- a manual page\n' >pages/man1/answer.1
man -M "$PWD/pages" answer 2>&1 | grep -v '^ANSWER\|ANSWER(1)$\|^$' | tr -s ' '
